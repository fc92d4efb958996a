"""The error that bad input raises."""


class InputError(ValueError):
    """A problem, file or setting that tickbit cannot use. The message names the cause."""
