"""The generator and its command line. Nothing here loads a compiled extension."""
