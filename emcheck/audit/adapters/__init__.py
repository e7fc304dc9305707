"""Ready-made adapters. None imports its library until it is used."""
