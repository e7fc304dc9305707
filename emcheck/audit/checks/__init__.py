"""What each law checks in one case. A docstring here is the statement that the report shows."""
