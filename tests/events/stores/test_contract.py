"""What every store promises."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from affray.events.errors import BadInput, Refused
from affray.events.stores import Conflict, Entry, Listing, claims, open_store
from tests.postgres import DURABLE, SHARED

FIRST = Entry([b"one\n", "two \u2028 \r \0 é\n".encode()], b"\0\xffprivate\n", 500)
SECOND = Entry([b"three\n"])
LAST = Entry([], b"only a note", ended=True)


def test_entries_come_back_as_they_went_in(store):
    for version, entry in enumerate([FIRST, SECOND, LAST]):
        store.append("a", version, entry)
    assert store.read("a") == [FIRST, SECOND, LAST]
    assert store.read("a", 1) == [SECOND, LAST]
    assert store.read("a", 3) == store.read("a", 9) == []


def test_a_long_fight_reads_from_any_version(store):
    entries = [Entry([b"%d\n" % n], b"x" * (n * 97 % 1500)) for n in range(40)]
    for version, entry in enumerate(entries):
        store.append("a", version, entry)
    assert all(store.read("a", after) == entries[after:] for after in range(41))


@pytest.mark.parametrize("version", [0, 1, 3, -1])
def test_an_append_at_another_version_changes_nothing(store, version):
    store.append("a", 0, FIRST)
    store.append("a", 1, SECOND)
    with pytest.raises(Conflict):
        store.append("a", version, FIRST)
    assert store.read("a") == [FIRST, SECOND]
    assert store.due(10**6) == []


def test_only_version_0_creates(store):
    with pytest.raises(Conflict):
        store.append("a", 1, FIRST)
    assert (store.read("a"), store.fights(), store.versions(["a"])) == ([], [], {})


def test_an_id_cannot_leave_the_store(store):
    for fight in "", "../a", "A", "a\n", "a\0", "a.b", "x" * 65, "\ud800":
        with pytest.raises(BadInput, match="id"):
            store.append(fight, 0, FIRST)
        assert store.read(fight) == []


def test_a_line_has_one_newline(store):
    for line in b"none", b"two\nlines\n":
        with pytest.raises(BadInput, match="newline"):
            store.append("a", 0, Entry([line]))


def test_fights_are_listed_in_pages(store):
    for fight in "b", "a_", "a-z", "a0":
        store.append(fight, 0, FIRST)
    store.append("b", 1, LAST)
    assert store.fights(limit=2) == [Listing("a-z", False), Listing("a0", False)]
    assert store.fights(after="a0") == [Listing("a_", False), Listing("b", True)]
    assert store.versions(["b", "a0", "nobody"]) == {"b": 2, "a0": 1}


def test_a_deadline_lasts_until_the_next_entry(store):
    store.append("a", 0, FIRST)
    store.append("b", 0, Entry([], deadline=400))
    assert [store.due(now) for now in (399, 400, 500)] == [[], ["b"], ["b", "a"]]
    store.append("a", 1, SECOND)
    store.append("b", 1, Entry([], deadline=2**50))
    assert (store.due(500), store.due(2**50)) == ([], ["b"])


def test_the_first_secret_is_kept(store):
    assert store.keep("key", b"\0first") == store.keep("key", b"second") == b"\0first"
    assert store.keep("other", b"third") == b"third"


def test_of_racing_appends_one_wins_each_version(store):
    def write(writer):
        fight, won = f"f{writer % 2}", []
        while len(won) < 3:
            version = store.versions([fight]).get(fight, 0)
            entry = Entry([b"%d\n" % writer, b"%d\n" % len(won)])
            try:
                store.append(fight, version, entry)
            except Conflict:
                continue
            won.append((fight, version, entry))
        return won

    with ThreadPoolExecutor(20) as pool:
        wins = [win for won in pool.map(write, range(20)) for win in won]
    stored = {fight: store.read(fight) for fight in ("f0", "f1")}
    assert [len(entries) for entries in stored.values()] == [30, 30]
    assert all(stored[fight][version] == entry for fight, version, entry in wins)


@pytest.mark.parametrize("url", DURABLE, indirect=True)
def test_everything_survives_reopening(url):
    with open_store(url) as store:
        store.append("a", 0, FIRST)
        store.keep("key", b"first")
    with open_store(url, create=False) as store:
        assert (store.read("a"), store.due(500)) == ([FIRST], ["a"])
        assert store.keep("key", b"second") == b"first"


@pytest.mark.parametrize("url", DURABLE, indirect=True)
def test_a_missing_store_is_made_only_on_request(url, tmp_path):
    with pytest.raises(BadInput, match="no store here"):
        open_store(url, create=False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("url", SHARED, indirect=True)
def test_many_may_open_a_new_store_at_once(url):
    def open_and_keep(number):
        with open_store(url) as store:
            return store.keep("key", b"%d" % number)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(open_and_keep, range(8)))) == 1


@pytest.mark.parametrize("url", SHARED, indirect=True)
def test_a_watcher_hears_of_another_connections_appends(url, store):
    stop = threading.Event()
    store.append("a", 0, FIRST)
    with open_store(url) as other:
        changes = other.watch(lambda: ["a"], stop)
        assert next(changes) == ("a", 1)
        store.append("a", 1, SECOND)
        assert next(change for change in changes if change != ("a", 1)) == ("a", 2)
        stop.set()
        assert list(changes) == []


def test_no_repr_shows_a_note(store):
    store.append("a", 0, FIRST)
    assert "private" not in repr(store.read("a"))


def test_an_entry_lands_only_after_the_one_that_it_follows(store):
    store.append("a", 0, FIRST)
    for other in replace(FIRST, lines=SECOND.lines), replace(FIRST, note=b"other"):
        stray = replace(LAST, follows=other.digest())
        with pytest.raises(Conflict):
            store.append("a", 1, stray)
        assert not store.append_all([("a", 1, stray)])
    store.append("a", 1, replace(SECOND, follows=FIRST.digest()))
    assert store.read("a") == [FIRST, SECOND]


def test_reading_on_needs_the_history_that_is_remembered(store):
    store.append("a", 0, FIRST)
    store.append("a", 1, SECOND)
    assert store.read_on("a", 0, b"") == [FIRST, SECOND]
    assert store.read_on("a", 1, FIRST.digest()) == [SECOND]
    assert store.read_on("a", 2, SECOND.digest()) == []
    for version in 2, 3:
        with pytest.raises(Conflict):
            store.read_on("a", version, LAST.digest())
    store.delete("a", 2)
    for version in 1, 2:
        with pytest.raises(Refused, match="no fight"):
            store.read_on("a", version, FIRST.digest())


def test_a_value_is_swapped_only_from_what_it_is(store):
    assert store.swap("alive", b"", b"") == store.swap("alive", b"1", b"2") == b""
    assert store.swap("alive", b"", b"1") == store.swap("alive", b"", b"3") == b"1"
    assert store.swap("alive", b"1", b"2") == store.swap("alive", b"", b"") == b"2"


def test_of_racing_claims_one_holds_until_its_fight_is_deleted(store, monkeypatch):
    monkeypatch.setattr(claims, "CREATE_SECONDS", 60)

    def create(fight):
        if (holder := claims.claim(store, "prize", fight)) == fight:
            store.append(fight, 0, FIRST)
        return holder

    with ThreadPoolExecutor(8) as pool:
        [holder] = set(pool.map(create, "abcdefgh"))
    with pytest.raises(Conflict):
        create(holder)
    store.delete(holder, 1)
    assert (create("next"), create("late")) == ("next", "next")


def test_a_claim_whose_fight_never_came_passes_on(store, monkeypatch):
    monkeypatch.setattr(claims, "CREATE_SECONDS", 0.03)
    assert claims.claim(store, "prize", "slow") == "slow"
    assert claims.claim(store, "prize", "next") == "next"
    with pytest.raises(Conflict):
        store.append("slow", 0, FIRST)
