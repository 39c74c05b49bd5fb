"""What every generated `<package>.torch` is built from. These files are copied beside it."""
