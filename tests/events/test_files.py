import errno
import os
import sys
from pathlib import Path

import pytest

from affray.events.errors import BadInput
from affray.events.files import as_utf8, decode_text, read_text, write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_text_as_any_editor_saves_it(path, encoding, newline):
    path.write_bytes(f"a{newline}é😀{newline}".encode(encoding))
    assert read_text(path, 100) == "a\né😀\n"
    assert as_utf8(path.read_bytes()).decode("utf-8-sig") == f"a{newline}é😀{newline}"


@pytest.mark.parametrize("text", ["a\nJosé", "Né,AC", "MV 30’", "1 × axe", "Örc – ½", "a\xa0= 1"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_short_texts(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_what_is_no_text_is_refused_at_its_line():
    with pytest.raises(BadInput, match=r"line 2: .* save it as UTF-8"):
        decode_text(b"a\nJos\x81\x8d")


def test_the_size_limit(path):
    path.write_bytes(b"x" * (1 << 20))
    assert len(read_text(path, 1 << 20)) == 1 << 20
    with pytest.raises(BadInput, match="larger"):
        read_text(path, (1 << 20) - 1)


@posix
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent/file", "no such file"),
        (".", "is a folder"),
        ("", "file name"),
        ("a\0", "file name"),
        ("\ud800", "file name"),
        ("x" * 5000, "too long"),
        ("loop", "symbolic links"),
    ],
    ids=range(7),
)
def test_unusable_paths(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    Path("loop").symlink_to("loop")
    with pytest.raises(BadInput, match=cause):
        read_text(name, 10)
    with pytest.raises(BadInput, match=cause):
        write_whole(name, [b"x"], overwrite=True)


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_file_is_replaced_only_on_request(path, monkeypatch, hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    write_whole(path, [b"o", b"ne"])
    write_whole(path, [b"one"])
    with pytest.raises(BadInput, match="--force"):
        write_whole(path, [b"two"])
    assert path.read_bytes() == b"one"
    write_whole(path, [b"two"], overwrite=True)
    assert path.read_bytes() == b"two"
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_appears_meanwhile_is_kept(path):
    def chunks():
        path.write_bytes(b"theirs")
        yield b"ours"

    with pytest.raises(BadInput, match="exists"):
        write_whole(path, chunks())
    assert path.read_bytes() == b"theirs"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has unnamed files")
@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_file_has_no_name_while_it_is_written(path, monkeypatch, has_unnamed_files):
    def chunks():
        yield b"secret"
        assert len(list(path.parent.iterdir())) == (0 if has_unnamed_files else 1)

    if not has_unnamed_files:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # as an old kernel reads it
    write_whole(path, chunks(), mode=0o600)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"secret", 0o600)
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_write_leaves_nothing(path):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_whole(path, chunks(), overwrite=True)
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


@posix
def test_replacing_keeps_a_link_and_a_files_privacy(path):
    write_whole(path, [b"old"], mode=0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    write_whole(link, [b"new"], overwrite=True)
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_dash_is_no_pipe_and_leaves_no_file_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="not to a pipe"):
        write_whole("-", [b"log"])
    with pytest.raises(BadInput, match="/dev/stdin"):
        read_text("-", 100)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("lines", [5, 5000])
def test_a_files_contents_given_as_its_path_are_not_echoed(lines):
    with pytest.raises(BadInput, match="give its path") as caught:
        read_text('ruleset = "steps"\n' * lines, 100)
    assert len(str(caught.value)) < 120
