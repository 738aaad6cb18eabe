"""The pytest plugin. Every run of pytest loads it, so it imports the engine only when needed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from affray.testing import HEADING
from affray.testing.regression import FightRegression, require_passing

if TYPE_CHECKING:
    from affray.regression.checking.upgrade import Upgrade

_UPDATED = "affray_updated"
_FOLDERS = pytest.StashKey[list[Path]]()
_UPGRADE = pytest.StashKey["Upgrade | None"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "affray_paths", "Folders of Affray scenarios and logs to collect as tests.", type="paths"
    )
    group = parser.getgroup("affray")
    group.addoption(
        "--affray-update",
        action="store_true",
        help="Accept changes: record fights again, and rewrite what scenarios `expect`.",
    )
    group.addoption(
        "--affray-revision",
        metavar="N|latest",
        help="Also play scenarios, logs and recordings under this revision of their rules.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "affray: a scenario or log from `affray_paths`")
    config.stash[_FOLDERS] = [Path(os.path.normpath(one)) for one in config.getini("affray_paths")]
    revision = config.getoption("affray_revision")
    config.stash[_UPGRADE] = None if revision is None else _upgrade_to(revision)


def _upgrade_to(revision: str) -> "Upgrade | None":
    from affray.events.errors import BadInput
    from affray.regression.checking.upgrade import Upgrade

    try:
        return Upgrade.parse(revision, {})
    except BadInput as error:
        raise pytest.UsageError(f"--affray-revision: {error.problem}") from None


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    here = config.invocation_params.dir
    runs_all = config.args_source is not pytest.Config.ArgsSource.ARGS and here == config.rootpath
    for folder in config.stash[_FOLDERS]:
        if not folder.is_dir():
            raise pytest.UsageError(f"affray_paths: there is no folder {folder}")
        # A folder beside `testpaths` would silently never be reached.
        if runs_all and not any(folder.is_relative_to(here / arg) for arg in config.args):
            config.args.append(str(folder))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not any(map(file_path.is_relative_to, parent.config.stash[_FOLDERS])):
        return None
    from affray.regression.checking.search import is_candidate

    return FightFile.from_parent(parent, path=file_path) if is_candidate(file_path) else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: "pytest.CallInfo[None]") -> None:
    """A failing fight gets a section of its own, since in a traceback each line begins with E."""
    error = call.excinfo.value if call.excinfo else None
    for each in getattr(error, "exceptions", [error]):
        notes = getattr(each, "__notes__", [])
        for scenario in [note for note in notes if note.startswith(HEADING)]:
            notes.remove(scenario)
            item.add_report_section(call.when, "scenario", scenario)


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    for report in terminalreporter.stats.get("passed", ()):
        if told := dict(report.user_properties).get(_UPDATED):
            terminalreporter.write_line(f"updated {report.nodeid}: {told}")


@pytest.fixture
def fight_regression(request: pytest.FixtureRequest) -> FightRegression:
    """`check(fight)` compares an Affray fight with its log in recordings/, beside the test."""
    module = request.path
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    update, upgrade = request.config.getoption("affray_update"), request.config.stash[_UPGRADE]
    folder = module.parent / "recordings" / module.stem
    return FightRegression(folder, test, update=update, upgrade=upgrade)


class FightFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from affray.regression.checking import has_test
        from affray.replays.logfiles import is_log

        if has_test(str(self.path)):
            item = FightItem.from_parent(self, name="log" if is_log(str(self.path)) else "expect")
            item.add_marker("affray")
            yield item


class FightItem(pytest.Item):
    def runtest(self) -> None:
        upgrade, update = self.config.stash[_UPGRADE], self.config.getoption("affray_update")
        if (checked := require_passing(self.path, upgrade, update=update)).status == "updated":
            self.user_properties.append((_UPDATED, checked.report[0]))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid.partition("::")[0] or self.path.name
