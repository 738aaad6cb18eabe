"""The operator's part of a host: finding, ending, deleting and backing up its fights."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.limits import Name, Text, Whole, Word
from affray.events.stores import Filter, Listing, StoreUnavailable
from affray.events.stores.base import unknown_fight
from affray.events.stores.listings import FightLabels
from affray.hosting import backups, deleting, play
from affray.hosting.answers import Finalized
from affray.hosting.core import HostCore, require_token
from affray.hosting.hosted import HostedFight
from affray.hosting.notes import Note
from affray.hosting.results import Result, Tombstone, note_read, results_after
from affray.hosting.seating import GM

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

UNHEALTHY_SECONDS = 5  # after a write has failed, unless another succeeds


class Operating(HostCore):
    def fights(self, after: str = "", limit: int = 100, **filters: Any) -> list[Listing]:
        """A page of fights in order of id, from the first past `after`.

        `filters` are the fields of `Filter`, as in `labels={"account": "ann"}, final=True`.
        """
        after = convert(after, Word, "after").partition("\0")[0]  # PostgreSQL's text has no NUL
        limit, wanted = convert(limit, Whole, "limit"), convert(filters, Filter)
        with self._using_store():
            if wanted == Filter():
                return self.store.fights(after, limit)
            return self.store.find(wanted, after, limit)

    def label(self, fight: str, labels: Mapping[str, str | None]) -> dict[str, str]:
        """Set some private labels, or with None remove them. Returns all that the fight has."""
        self.store.check_labels()
        changes = convert(labels, dict[Name, Text | None], "labels")

        def work(hosted: HostedFight) -> dict[str, str]:
            kept = {k: v for k, v in (hosted.settings.labels | changes).items() if v is not None}
            settings = replace(hosted.settings, labels=convert(kept, FightLabels, "labels"))
            hosted.commit([], Note(settings), hosted.deadline, self._now())
            return kept

        return self._change(fight, work)

    def finalize(self, fight: str, *, token: str | None = None) -> Finalized:
        """Make an ended fight final, and add it to `results`. Doing so again changes nothing.

        With a `token`, it is done only if that is still the GM's.
        """
        return self._finalize(fight, token, reveal=False)

    def reveal(self, fight: str, *, token: str | None = None) -> Finalized:
        """As `finalize`, and open the whole log to every seat and spectator."""
        return self._finalize(fight, token, reveal=True)

    def _finalize(self, fight: str, token: str | None, *, reveal: bool) -> Finalized:
        def work(hosted: HostedFight) -> Finalized:
            require_token(hosted, GM, token)
            return play.finalize(hosted, self._now(), reveal=reveal)

        return self._change(fight, work)

    def results(self, after: int = 0, limit: int = 100) -> list[Result | Tombstone]:
        """The final fights past a cursor, in the order in which they became so.

        A cursor whose result has been lost, as by a restore or a failover, raises BadInput.
        """
        after, limit = convert(after, Whole, "after"), convert(limit, Whole, "limit")
        with self._using_store():
            results = results_after(self.store, after, limit)
        if after:
            note_read(self.store, after)
        return results

    def delete(self, fight: str, *, export: StrPath | None = None) -> None:
        """Erase a fight for good, once it is written to the folder `export`, if that is given."""
        if not self._delete([fight], export):
            raise unknown_fight(fight)

    def delete_matching(self, *, export: StrPath | None = None, **filters: Any) -> list[str]:
        """As `delete`, for each fight that `fights` would find. Returns their ids.

        By times alone it takes only final fights. Without `labels`, it leaves those whose results
        a reader of `results` has yet to pass.
        """
        with self._using_store():
            fights, wanted = deleting.to_delete(self.store, convert(filters, Filter))
        return self._delete(fights, export, wanted)

    def _delete(
        self, fights: list[str], export: StrPath | None, wanted: Filter | None = None
    ) -> list[str]:
        deleted = []
        with self._using_store(writing=True):
            try:
                for fight in fights:
                    if deleting.delete_fight(self.store, fight, export, wanted):
                        self._forget(fight)
                        deleted.append(fight)
            finally:
                self.store.purge()  # which also finishes an erasure that was cut short
        return deleted

    def backup(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Copy the whole store into a new SQLite file, while its fights go on."""
        with self._using_store():
            backups.back_up(self.store, path, overwrite=overwrite)

    def health(self) -> None:
        """Raise StoreUnavailable unless the store can be read and written."""
        was_down, self._is_down = self._is_down, True
        with self._using_store():
            self.store.fights(limit=1)
            self.store.probe()
        self._is_down = False
        if was_down:  # the outage that failed the probe is over
            self._failed_write = None
        # A disk that is nearly full may take the probe, and not a command.
        if (failed := self._failed_write) and time.monotonic() < failed[0] + UNHEALTHY_SECONDS:
            raise StoreUnavailable(failed[1])

    @property
    def registry(self) -> "CollectorRegistry":
        """This host's own Prometheus registry. It needs the `metrics` extra."""
        return self._metrics.registry

    def metrics(self) -> str:
        """What `registry` holds, as Prometheus reads it."""
        return self._metrics.text()
