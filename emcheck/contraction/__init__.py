"""The paper's quantities for one setting and one data set: what ``emcheck rates`` reports."""
