"""Section 4.1 and Appendix A: the symmetric Gaussian mixture."""
