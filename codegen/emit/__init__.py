"""Lowered operators to the text of files, through the templates. Nothing is decided here."""
