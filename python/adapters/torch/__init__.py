"""What every generated `<package>.torch` is built from."""
