"""Wu, Yang, Zhao and Zhu's analysis of EM (arXiv:1611.00519v2), as claims."""
