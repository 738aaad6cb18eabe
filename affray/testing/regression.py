"""Comparing a fight that a test has played with its stored log."""

import re
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from affray.events.log import LogSource
    from affray.regression.checking import Check
    from affray.regression.checking.upgrade import Upgrade
    from affray.regression.run import Run
    from affray.replays.fight import Fight

_UPDATE = "run pytest with --affray-update"
_LONGEST_NAME = 80


class FightRegression:
    """What the `fight_regression` fixture gives. `folder` holds the test module's recordings."""

    def __init__(
        self, folder: Path, test: str, *, update: bool = False, upgrade: "Upgrade | None" = None
    ) -> None:
        self.folder = folder
        self._test, self._update, self._upgrade = test, update, upgrade
        self._checked: set[str] = set()

    def check(self, fight: "Fight | Run | LogSource", name: str = "") -> None:
        """Fail unless a fight, or a log, has the recording's rolls, choices and consequences.

        A test that checks several fights gives each a `name`.
        """
        __tracebackhide__ = True
        from affray.events.errors import AffrayError
        from affray.events.files import write_whole
        from affray.regression.checking.departure import fight_departure
        from affray.regression.run import Run
        from affray.replays.fight import Fight
        from affray.replays.folding import read_log
        from affray.replays.logfiles import mode_for

        if name in self._checked:
            pytest.fail("this test checks several fights; give each a `name` of its own")
        self._checked.add(name)
        path = self.folder / f"{_file_name(f'{self._test}-{name}' if name else self._test)}.jsonl"
        fight = fight.fight if isinstance(fight, Run) else fight
        lines = fight.lines if isinstance(fight, Fight) else [one[1] for one in read_log(fight)]
        if self._update:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(path, lines, overwrite=True, mode=mode_for(lines))
            return
        if not path.exists():
            pytest.fail(f"there is no recording {path}; to make it, {_UPDATE}")
        try:
            found = fight_departure(path, lines)
        except AffrayError as error:
            problem = f"the recording cannot be used: {error}\nTo make it again, {_UPDATE}."
        else:
            if not found:
                if self._upgrade:
                    require_passing(path, self._upgrade)
                return
            rule = f" ({found.rule})" if found.rule else ""
            heading = f"the fight departs from its recording at {found.place}{rule}"
            advice = f"If the change is meant, {_UPDATE}."
            if _seed(path) != _seed(lines):
                advice = f"Its seed is not the recording's; give the fight a fixed one. {advice}"
            problem = "\n".join([heading, *found.report(), f"The recording is {path}", advice])
        pytest.fail(problem)


def require_passing(path: Path, upgrade: "Upgrade | None", *, update: bool = False) -> "Check":
    """Fail unless a scenario or a log passes `affray test`, or `update` rewrites it."""
    from affray.regression import checking, updating

    checked = (updating.update if update else checking.check)(str(path), upgrade)
    if checked.status not in ("passed", "updated"):
        pytest.fail("\n".join(checked.report), pytrace=False)
    return checked


def _seed(log: "LogSource") -> str | None:
    from affray.replays.folding import states

    return next(states(log))[2].start.seed


def _file_name(test: str) -> str:
    """A name that every file system takes, and tells from every other test's."""
    plain = re.sub(r"[^a-z0-9_.-]+", "-", test.lower()).strip("-.")[:_LONGEST_NAME]
    if plain == test:
        return plain
    return f"{plain}-{sha256(test.encode(errors='backslashreplace')).hexdigest()[:8]}"
