"""The errors that pacwise raises on purpose."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the cure."""


class OpenDoubtError(InputError):
    """The data speaks against an assumption, so a gate gives no verdict."""
