"""What every generated `<package>.torch` is built from.

Each folder imports only those that stand above it here:

    private       PyTorch's private names
    definitions   an overload of `torch.ops`, its values and its fake results
    autograd      gradients and tangents
    transforms    autocast, vmap, lazy tensors and DTensor
    compiler      what `torch.compile` and the exporters must know
    calls         from a call of the package's function to those overloads
    registration  puts all of these together
"""
