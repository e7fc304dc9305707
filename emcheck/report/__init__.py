"""Results as self-contained HTML. This package draws what it is given, and computes nothing."""
