"""Reading and writing users' files, so that none is ever half written or silently replaced."""

import codecs
import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from affray.events.errors import BadInput, located

StrPath = str | os.PathLike[str]

_SHOWN = 40  # characters of a name that is no name


@contextmanager
def using(path: StrPath) -> Iterator[None]:
    """Name the file in any error, and turn the system's errors into BadInput."""
    name = os.fspath(path)
    if not _is_a_name(name):
        raise BadInput("a file name cannot be empty, or hold a NUL or half a character", file=name)
    try:
        with located(file=name):
            yield
    except OSError as error:
        if "\n" in name and len(name) > _SHOWN and not os.path.lexists(name):
            problem = "this looks like what a file holds; give its path"
            raise BadInput(problem, file=name[:_SHOWN] + "…") from None
        raise BadInput(_trouble(error, name), file=name) from error


def _trouble(error: OSError, name: str) -> str:
    if isinstance(error, IsADirectoryError):
        return "this is a folder; name a file"
    if not isinstance(error, FileNotFoundError):
        return (error.strerror or str(error)).lower()
    if name == "-":
        return "there is no such file; to read a pipe, name /dev/stdin"
    return "there is no such file or folder; check the path"


def _is_a_name(name: str) -> bool:
    try:
        return bool(name) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False


def encoding_of(start: bytes) -> str:
    """The encoding of a text file that begins with these bytes."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in start[:2]:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_text(path: StrPath, limit: int, fallback: str | None = None) -> str:
    """A text file as any editor saves it, with plain newlines. `fallback` is for legacy files."""
    with using(path):
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise BadInput(f"the file is larger than the limit of {limit >> 20} MiB")
        return decode_text(data, fallback)


def decode_text(data: bytes, fallback: str | None = None) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        if fallback is None:
            line = data.count(b"\n", 0, error.start) + 1
            raise BadInput("this is not Unicode text; save it as UTF-8", f"line {line}") from error
        text = data.decode(fallback, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def sync_file(handle: int) -> None:
    """Make what was written durable. On macOS, `fsync` stops at the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):  # a network drive
                raise
    os.fsync(handle)


def sync_folder(folder: Path) -> None:
    """Make a new or renamed file's name durable, where the platform can."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            sync_file(handle)
        finally:
            os.close(handle)


def write_whole(
    path: StrPath, chunks: Iterable[bytes], *, overwrite: bool = False, mode: int = 0o666
) -> None:
    """Write all of a file or none of it. One that exists is kept, unless it is the same."""
    with using(path):
        if path == "-":
            raise BadInput("this is written whole, so not to a pipe; name a file")
        target = Path(os.path.realpath(path))
        with suppress(FileNotFoundError):
            present = Path(path).stat().st_mode
            if not stat.S_ISREG(present):
                raise BadInput("this is a folder or a device; name a file")
            mode &= present  # a private file stays private
        draft = target.with_name(f".affray-{os.urandom(8).hex()}.tmp")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.writelines(chunks)
                file.flush()
                sync_file(file.fileno())
            if overwrite:
                draft.replace(target)
            elif not _claim(draft, target) and not _same(draft, target):
                raise BadInput(
                    "this file exists; name another, or replace it with --force "
                    "(overwrite=True in Python)"
                )
            sync_folder(target.parent)
        finally:
            with suppress(FileNotFoundError):
                draft.unlink()


def _claim(draft: Path, target: Path) -> bool:
    """Give the draft its name if that is free. Of two who race, a hard link lets one win."""
    try:
        target.hardlink_to(draft)
    except OSError:
        if target.exists():
            return False
        draft.replace(target)  # this file system has no hard links
    return True


def _same(one: Path, other: Path) -> bool:
    import filecmp

    return filecmp.cmp(one, other, shallow=False)
