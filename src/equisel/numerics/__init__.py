"""Numbers and compiled code: exact ties, leading terms, random streams, kernels."""
