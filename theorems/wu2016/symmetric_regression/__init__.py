"""Section 4.2 and Appendix B: the symmetric mixture of regressions."""
