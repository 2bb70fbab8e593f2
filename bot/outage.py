"""Tells storage that is out of use for now, such as a full disk or a lock, from storage that is damaged."""

import errno

from models.errors import UserError

LOCKED = "is locked by another program, such as a database browser. Close that."
MAKE_ROOM = "Nothing that was saved is lost. Make room on the disk."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Outage(UserError):
    """What is stored is sound, so the same thing can be tried again later."""


def as_outage(error: BaseException) -> Outage | None:
    if isinstance(error, OSError) and error.errno in (*_NO_ROOM, errno.EROFS, errno.EIO):
        remedy = MAKE_ROOM if error.errno in _NO_ROOM else "Check the disk."
        return Outage(f"{error.filename or 'A file'} cannot be used: {error.strerror}. {remedy}")
    return error if isinstance(error, Outage) else None


def database_fault(name: str, error: BaseException, mend: str) -> UserError:
    """From SQLite's or PostgreSQL's own error. `mend` says what to do about damage."""
    code = (getattr(error, "sqlite_errorname", None) or "").removeprefix("SQLITE_")
    unusable = f"{name} cannot be used: {error}."
    if code.startswith(("BUSY", "LOCKED", "PROTOCOL")):
        return Outage(f"{name} {LOCKED}")
    if code.startswith(("FULL", "IOERR")):
        return Outage(f"{unusable} Nothing that was saved is lost. Make room on the disk, or check it.")
    if code.startswith(("CANTOPEN", "READONLY", "PERM")):
        return Outage(f"{unusable} Check that its folder can be written to, and has room.")
    if state := getattr(error, "sqlstate", None):  # the connection, read-only, resources, a lock, a shutdown, I/O
        return (Outage if state[:2] in ("08", "25", "53", "55", "57", "58") else UserError)(unusable)
    return UserError(f"{name} is damaged: {str(error).partition(' with text')[0]}. {mend}")
