"""What can go wrong, apart from the errors of Triton's own front end."""


class CompileError(Exception):
    """Weft refused the kernel. The message is the compiler's, with the line of Python."""


class BlockSizeError(Exception):
    """Weft cannot pick an open size, because the result may depend on it."""


class LaunchError(Exception):
    """The kernel touched memory that is not mapped or failed an assertion, or could not start."""
