"""The two errors that equisel raises on purpose."""


class InputError(ValueError):
    """The input is wrong, or the question has no answer for it. The message names the cause."""


class TooLargeError(RuntimeError):
    """The job is past a limit. The message gives the estimate and what to use instead."""
