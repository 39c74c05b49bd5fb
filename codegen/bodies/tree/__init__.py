"""The typed tree that every pass reads and writes, and the means of building one."""
