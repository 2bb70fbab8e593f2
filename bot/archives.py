"""What history and stream files share when they come packed: zips that are safe to open, and how far they may swell."""

import zipfile

from models.errors import UserError

MOST_SWELLING = 200  # times. Real files unpack to under 40 times their size
ANY_FILE = 2**24  # bytes that a file may unpack to, however small it is


class Room:
    """What one file on disk may unpack to, through all its layers."""

    def __init__(self, name: str, size: int) -> None:
        self._name, self._left = name, ANY_FILE + MOST_SWELLING * size

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise UserError(f"{self._name} unpacks to more than the limit of {MOST_SWELLING} times its size.")


def zip_members(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Python unpacks a bzip2 or LZMA member with no regard for how much was asked for, so no limit would hold."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise UserError(f"{name} is not zipped by the usual method, deflate. Unpack it yourself first.")
    return members
