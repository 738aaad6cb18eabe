"""Threads do not survive a fork, and locks and connections must not be shared across one."""

import os
from itertools import count
from threading import Lock
from weakref import WeakValueDictionary


class ForkAware:
    """Its hooks run around each fork, once it has called `follow_forks`."""

    def _before_fork(self) -> None:
        """Runs in the parent, just before it forks."""

    def _after_fork_in_parent(self) -> None:
        """Undo `_before_fork`."""

    def _after_fork_in_child(self) -> None:
        """Only the thread that forked is left, and any lock may be held by one that is gone."""


_lock = Lock()
_numbers = count()
_followers: WeakValueDictionary[int, ForkAware] = WeakValueDictionary()  # oldest first
_forking: list[ForkAware] = []


def follow_forks(follower: ForkAware) -> None:
    _followers[next(_numbers)] = follower


def _before() -> None:
    _lock.acquire()
    for reference in _followers.valuerefs():
        if follower := reference():
            follower._before_fork()
            _forking.append(follower)


def _after(in_child: bool) -> None:
    followers, _forking[:] = _forking[:], []
    _lock.release()
    for follower in followers:
        follower._after_fork_in_child() if in_child else follower._after_fork_in_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
    )
