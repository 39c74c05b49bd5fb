"""The kernels that change a call's tensors on its way to the operator's own."""
