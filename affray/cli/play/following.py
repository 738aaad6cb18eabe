"""A hosted fight, followed in the background so that the seat does its part while people think."""

from itertools import count, takewhile
from threading import Event as Flag
from threading import Thread

from msgspec.structs import replace

from affray.cli.play.terminal import Terminal
from affray.client import Client, Departure, Unreachable
from affray.engine.fold import evolve
from affray.engine.state import State
from affray.events.codec import chain
from affray.events.commands import Event
from affray.events.errors import AffrayError
from affray.hosting.answers import View
from affray.replays.folding import replay


class Following:
    """`view`, `lines` and `state` change only in `refresh`. `news` is set when that is due."""

    view: View
    lines: list[bytes]
    state: State

    def __init__(self, client: Client, terminal: Terminal) -> None:
        self.news, self.has_moved_on = Flag(), False  # since the last `refresh`
        self._client, self._terminal, self._warn = client, terminal, terminal.interject
        self._unhashed: dict[int | None, Event] = {}  # by line, while the lines hold a hidden seed
        self._failure: AffrayError | None = None
        self._is_away = False
        while not self.refresh():
            if self._is_away:
                raise Unreachable("the server stopped answering")
        Thread(target=self._follow, daemon=True).start()

    def refresh(self) -> bool:
        """False if it must be tried again at the next news."""
        self.news.clear()
        if self._failure:
            raise self._failure
        try:
            view = self._heard(self._client.view())
        except AffrayError as error:
            self.survive(error)
            return False
        lines = self._client.lines
        if not view.head:
            known = takewhile(self._unhashed.__contains__, count(1))
            start, *rest = (self._unhashed[line] for line in known)
            lines = chain([replace(start, seed="(hidden)"), *rest])
        if len(lines) != view.length:  # the other thread has been quicker
            self.news.set()
            return False
        self.view, self.lines, self.state, self.has_moved_on = view, lines, replay(lines), False
        for one in view.meanwhile:
            evolve(self.state, one.event)
        return True

    def survive(self, error: AffrayError) -> None:
        """Warn of a server that is away or has lost lines, and raise anything else."""
        if isinstance(error, Departure) and error.lost:
            self._warn(f"Warning: {error}")
            self.news.set()
        elif not isinstance(error, Unreachable):
            raise error
        elif not self._is_away:
            self._is_away = True
            self._warn(f"Still trying: {error}")

    def _heard(self, view: View) -> View:
        self._is_away = False
        if not view.head:
            self._unhashed |= {one.line: one.event for one in view.events}
        return view

    def _follow(self) -> None:
        try:
            while not self._follow_until_closed():
                pass
        except AffrayError as error:
            self._failure = error
            self._pass_on(True, "This seat cannot go on. Enter says why.")

    def _follow_until_closed(self) -> bool:
        try:
            for view in map(self._heard, self._client.views()):
                is_later = _progress(view) > _progress(self.view)
                self._pass_on(is_later, "The fight has moved on. Enter shows it.")
        except AffrayError as error:
            self.survive(error)
            return False
        return True

    def _pass_on(self, has_moved_on: bool, words: str) -> None:
        if has_moved_on and not self.has_moved_on and self._terminal.is_asking:
            self.has_moved_on = True
            self._warn(words)
        self.news.set()


def _progress(view: View) -> tuple[int, bool]:
    return view.request, view.outcome != "ongoing"
