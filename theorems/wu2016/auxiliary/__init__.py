"""Appendices D and E: auxiliary results."""
