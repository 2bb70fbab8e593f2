"""The one exception that reaches the user as a message rather than a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and, where it can, the fix."""
