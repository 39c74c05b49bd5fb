"""An overload of `torch.ops`: how it is defined and called, and what tracers are told of it."""
