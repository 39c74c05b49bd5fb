"""The schema's model to signatures, dispatch tables and checks. Nothing here writes a file."""
