"""Section 4.3 and Appendix C: regression with missing covariates."""
