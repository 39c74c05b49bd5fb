"""What `torch.compile` and the exporters must know of an operator."""
