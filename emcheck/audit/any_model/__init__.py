"""The audit of a model of no known family, by the laws that need no textbook."""
