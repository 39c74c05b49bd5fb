"""The compiler for bodies: a function of plain NumPy in, kernels and their derivatives out."""
