"""`affray demo`: two sample fights, logged and audited."""

import os
import shlex
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import click

from affray.cli.output import Rows, force_option, json_option, print_json
from affray.cli.telling import tell
from affray.events.consequences import Damaged
from affray.events.errors import BadInput
from affray.events.files import using, write_whole
from affray.events.text import inert
from affray.regression.run import run
from affray.replays.audit import audit
from affray.replays.fight import Fight
from affray.scenarios import load_scenario
from affray.scenarios.samples import sample_path

_SHOWN = ("fighter", "troll")
_FOLDER = "affray-demo"


@click.command("demo")
@click.option("--seed", metavar="S", help="Roll the bots' fight from this seed.")
@click.option(
    "-o",
    "--output",
    metavar="FOLDER",
    type=click.Path(readable=False),
    help=f"Where to write; the default is {_FOLDER}.",
)
@force_option
@json_option
def demo(seed: str | None, output: str | None, force: bool, as_json: bool) -> None:
    """Play two sample fights, write their scenarios and logs, and audit them.

    No file is replaced without --force: if the default folder holds others by these names, the
    next free folder is used.
    """
    fights, files = {}, {}
    for name in _SHOWN:
        scenario = load_scenario(sample_path(name))
        fights[name] = run(scenario, seed=None if scenario.rounds else seed).fight
        files[f"{name}.toml"] = sample_path(name).read_bytes()
        files[f"{name}.jsonl"] = b"".join(fights[name].lines)
    folder = _write(files, output, force)
    rows, sound = Rows(), True
    for name, fight in fights.items():
        log = folder / f"{name}.jsonl"
        found = audit(log)
        sound &= found.sound
        if as_json:
            print_json({"log": str(log), "sound": found.sound} | fight.result())
            continue
        tell(log)
        rows = Rows(begun=True)
        rows.gap()
        verdict = f"Wrote {log}, and audited its {found.length} lines: {found.verdict}."
        rows.row((inert(verdict), "green" if found.sound else "red"))
        rows.row()
    if not as_json:
        _suggest(rows, folder, fights[_SHOWN[0]])
    if not sound:
        raise click.exceptions.Exit(1)


def _write(files: dict[str, bytes], output: str | None, force: bool) -> Path:
    if output is not None:
        with using(output):
            if not force and not _is_free(Path(output), files):
                raise BadInput(
                    "this holds other files by those names; name another, or add --force"
                )
            (folder := Path(output)).mkdir(parents=True, exist_ok=True)
    else:
        folders = (Path(_FOLDER + (f"-{number}" if number > 1 else "")) for number in count(1))
        try:
            folder = next(one for one in folders if force or _is_free(one, files))
            folder.mkdir(exist_ok=True)
        except OSError:  # nothing can be written here
            folder = Path(mkdtemp(prefix=f"{_FOLDER}-"))
    for name, content in files.items():
        write_whole(folder / name, [content], overwrite=force)
    return folder


def _is_free(folder: Path, files: dict[str, bytes]) -> bool:
    """Whether the files can go there, with none that is there now changed."""
    if not os.path.lexists(folder):
        return True
    return (
        folder.is_dir()
        and os.access(folder, os.W_OK)
        and all(
            not os.path.lexists(path := folder / name)
            or (path.is_file() and path.read_bytes() == content)
            for name, content in files.items()
        )
    )


def _suggest(rows: Rows, folder: Path, fight: Fight) -> None:
    def path(name: str) -> str:
        return inert(shlex.quote((folder / name).as_posix()))

    blow = next(line for line, event in enumerate(fight.events, 1) if isinstance(event, Damaged))
    tries = {
        f"affray explain {path('fighter.jsonl')} --line {blow}": "why that much damage?",
        f"affray audit {path('troll.jsonl')}": "what does the log prove?",
        f"affray replay {path('troll.jsonl')} --html {path('troll.html')}": "watch it",
        f"affray play {path('troll.toml')}": "fight it yourself",
        "affray run spear-wall": "a larger fight",
    }
    rows.row(("Try next", "bold"))
    for command, why in tries.items():
        rows.row((f"  {command}", "cyan"), (f"  # {why}", "dim"))
