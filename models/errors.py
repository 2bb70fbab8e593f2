"""The exceptions that reach the user as a message rather than a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and, where it can, the fix."""


class UnknownMatch(UserError):
    """The history cannot place a match that the user named. In a file of many, only that row is skipped."""


class TooNew(UserError):
    """A stored format that only a later release knows. The file is sound, and must be left as it is."""

    def __init__(self, name: object, found: object, known: object) -> None:
        super().__init__(name, found, known)

    def __str__(self) -> str:
        return "{} has format {}, and this Fairline reads format {}. Upgrade Fairline to open it.".format(*self.args)
