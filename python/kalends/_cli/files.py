"""The files that the core's commands ask for."""

import errno
import os
from pathlib import Path

_STANDARD_INPUT = 0


def read(path: str, most: int) -> bytes:
    """Up to `most` bytes of a file, or for `-` of standard input."""
    with open(_STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as file:
        return file.read(most)


def names(path: str) -> list[str]:
    """A folder's files, and its folders with `/` after them. Links and devices are left out."""
    with os.scandir(path) as entries:
        return [
            f"{entry.name}/" if entry.is_dir() else entry.name
            for entry in entries
            if not entry.is_symlink() and (entry.is_dir() or entry.is_file())
        ]


def absolute(path: str) -> str:
    return Path(os.path.normpath(Path(path).absolute())).as_posix()


def errno_name(error: OSError) -> str:
    return errno.errorcode.get(error.errno or errno.EIO, "EIO")
