"""A run of many checks: finding the claims, sharing out the work, and keeping the results."""
