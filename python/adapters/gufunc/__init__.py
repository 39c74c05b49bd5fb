"""Gives an operator with `gufunc: true` the manners of NumPy's generalised universal functions.

It turns a call that the extension cannot take as it is into one that it can, by taking views.
`torch.compile` traces this code, so it keeps to the Python that every supported version follows.
"""
