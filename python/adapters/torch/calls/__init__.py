"""Takes a call of one of the package's functions to the overloads of `torch.ops`."""
