"""The exceptions that reach the user as a message rather than a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and, where it can, the fix."""


class UnknownMatch(UserError):
    """The history cannot place a match that the user named. In a file of many, only that row is skipped."""
