class Error(RuntimeError):
    """Something failed through no fault of the input."""


class InputError(Error, ValueError):
    """Wrong usage or bad input. The message names the cause."""


class OutOfDeviceMemory(Error):
    """A GPU's memory ran out and nothing was changed, so a smaller batch may do."""
