"""Results of three other papers on EM, restated. Only emcheck's public names are used here."""
