"""The laws of EM, checked on other libraries."""
