"""Reading and writing users' files, so that none is ever half written or silently replaced."""

import codecs
import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from affray.events.errors import BadInput, located

StrPath = str | os.PathLike[str]

OPENING_BYTES = 64  # of a log, these are within its first hash
_UNICODE = (
    "utf-8",
    "utf-8-sig",
    *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")),
)
_TYPED = ("ascii", *_UNICODE, "cp1252")  # as editors and spreadsheets save

_SHOWN = 40  # characters that an error quotes, when a file's contents are given as its path


@contextmanager
def using(path: StrPath) -> Iterator[None]:
    """Name the file in any error, and turn the system's errors into BadInput."""
    name = os.fspath(path)
    if not _is_valid_name(name):
        raise BadInput("a file name cannot be empty, or hold a NUL or half a character", file=name)
    try:
        with located(file=name):
            yield
    except OSError as error:
        if "\n" in name and len(name) > _SHOWN and not os.path.lexists(name):
            problem = "this looks like what a file holds; give its path"
            raise BadInput(problem, file=name[:_SHOWN] + "…") from None
        raise BadInput(_describe(error, name), file=name) from error


def _describe(error: OSError, name: str) -> str:
    if isinstance(error, IsADirectoryError):
        return "this is a folder; name a file"
    if not isinstance(error, FileNotFoundError):
        return (error.strerror or str(error)).lower()
    if name == "-":
        return "there is no such file; to read a pipe, name /dev/stdin"
    return "there is no such file or folder; check the path"


def _is_valid_name(name: str) -> bool:
    try:
        return bool(name) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False


def _encoding(data: bytes, among: tuple[str, ...]) -> str:
    import chardet  # which is slow to load

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding="utf-8"
    )
    return (found["encoding"] or "utf-8").lower()


def chunks_as_utf8(start: bytes, rest: Iterable[bytes]) -> tuple[Iterator[bytes], bool]:
    """A log or other Unicode that begins in ASCII, in UTF-8, and whether it had to be converted.

    Only its ASCII opening decides the encoding, so nothing that it holds is guessed at. UTF-8 is
    passed on untouched. In another encoding, damage becomes U+FFFD, which breaks a log's chain.
    """
    chunks, encoding = chain([start], rest), _encoding(start[:OPENING_BYTES], _UNICODE)
    if encoding.startswith("utf-8"):
        return chunks, False
    return map(str.encode, codecs.iterdecode(chunks, encoding, errors="replace")), True


def as_utf8(data: bytes) -> bytes:
    """As `chunks_as_utf8`, for data that is all in memory."""
    return b"".join(chunks_as_utf8(data, ())[0])


def read_bytes(path: StrPath, limit: int) -> bytes:
    with using(path), Path(path).open("rb") as file:
        data = file.read(limit + 1)
        if len(data) > limit:
            raise BadInput(f"the file is larger than the limit of {limit >> 20} MiB")
        return data


def read_text(path: StrPath, limit: int) -> str:
    """A text file as any editor saves it, with plain newlines."""
    with using(path):
        return decode_text(read_bytes(path, limit))


def decode_text(data: bytes) -> str:
    try:
        text = data.decode(_encoding(data, _TYPED))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        # No cause is chained: it holds the file's bytes, which may be a key.
        raise BadInput(
            "this is not text that can be read; save it as UTF-8", f"line {line}"
        ) from None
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
            _write_draft(draft, chunks, mode)
            if overwrite:
                draft.replace(target)
            elif not _link_if_free(draft, target) and not _same(draft, target):
                raise BadInput(
                    "this file exists; name another, or replace it with --force "
                    "(overwrite=True in Python)"
                )
        finally:
            with suppress(FileNotFoundError):
                draft.unlink()
        sync_folder(target.parent)


def _write_draft(draft: Path, chunks: Iterable[bytes], mode: int) -> None:
    """Where it can, the file has no name until it is whole, so that a kill leaves no copy."""
    unnamed = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # not every file system has such files
            unnamed = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    opener = partial(os.open, mode=mode)
    with open(draft if unnamed is None else unnamed, "xb", opener=opener) as file:
        file.writelines(chunks)
        file.flush()
        sync_file(file.fileno())
        if unnamed is not None:  # any `src_dir_fd` makes Python follow the link
            os.link(f"/proc/self/fd/{unnamed}", draft, src_dir_fd=unnamed)


def _link_if_free(draft: Path, target: Path) -> bool:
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
