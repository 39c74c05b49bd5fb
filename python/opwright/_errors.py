"""The error of ``load_inline`` and ``operator``."""


class BuildError(RuntimeError):
    """The texts given to ``load_inline``, or a decorated function, could not be built."""

    __module__ = "opwright"
