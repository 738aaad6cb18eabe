"""A last line that a crash cut short can be left out, and no other damage can."""

import json

import pytest

import affray
from affray.events.log import split_torn
from tests.fights import hosted

LINES = hosted(1, dice="seed", secret=None, seed=1).lines
WHOLE = b"".join(LINES)


def saved(tmp_path, data):
    (path := tmp_path / "fight.jsonl").write_bytes(data)
    return path


@pytest.mark.parametrize("tail", [LINES[-1][:1], LINES[-1][:90], LINES[-1][:-2], b"\0" * 512])
def test_a_torn_line_is_left_out_only_when_asked_and_its_command_is_finished(tmp_path, tail):
    path = saved(tmp_path, data := b"".join(LINES[:-1]) + tail)
    assert split_torn(path) == (LINES[:-1], tail)
    with pytest.raises(affray.UnsoundLog):
        affray.Fight.resume(path)
    for log in path, data.splitlines():
        assert affray.Fight.resume(log, drop_torn=True).lines == LINES
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    "data",
    [
        WHOLE,
        WHOLE[:-1],
        WHOLE + b"  ",
        WHOLE.decode().encode("utf-16"),
        "\n".join(json.dumps(json.loads(line), indent=2) for line in LINES).encode(),
    ],
    ids=["clean", "no last newline", "spaces", "utf-16", "pretty"],
)
def test_a_whole_log_loses_nothing(tmp_path, data):
    assert split_torn(saved(tmp_path, data))[1] == b""
    assert affray.Fight.resume(saved(tmp_path, data), drop_torn=True).lines == LINES


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (WHOLE[:-9] + b"\n", len(LINES)),
        (WHOLE[:-1].replace(b'"request":2', b'"request":7'), len(LINES)),
        (LINES[0] + WHOLE[:-9], 2),
        (LINES[0][:-9], 1),
    ],
    ids=["ended", "changed", "earlier", "the first"],
)
def test_other_damage_is_an_error_with_its_place(tmp_path, data, line):
    with pytest.raises(affray.UnsoundLog, match=r"fight\.jsonl") as caught:
        affray.Fight.resume(saved(tmp_path, data), drop_torn=True)
    assert caught.value.line == line
