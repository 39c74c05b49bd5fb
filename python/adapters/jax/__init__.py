"""Makes a package's operators work under JAX's transformations."""
