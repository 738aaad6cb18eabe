"""A new kind of event or deed cannot be left out of any table that gives it a meaning."""

from typing import get_args

from affray.engine.abilities.deeds import KINDS
from affray.engine.fold import ASSIGNMENTS
from affray.engine.hiding.fields import FIELDS
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.abilities import DEEDS, Deed
from affray.events.codec import AnyEvent
from affray.replays.story.sentences import TOLD
from affray.replays.story.words import owners

EVENTS = set(get_args(AnyEvent))
CHANGE_NOTHING = {
    *(asks.Start, did.Unopened, did.Fact),
    *(did.Contested, did.Judged, did.Chased, did.Measured),
}


def test_each_event_is_folded_or_is_known_to_change_nothing():
    assert EVENTS - ASSIGNMENTS.keys() == CHANGE_NOTHING


def test_each_event_is_told():
    own = {kind for kind, ruleset in owners().items() if kind in ruleset.teller.sentences}
    assert TOLD.keys() | own == EVENTS


def test_each_event_of_a_whole_log_says_what_a_player_may_see_of_it():
    made_for_a_copy = {asks.Start, did.Partial, did.Outlined, did.Learned}
    assert EVENTS - FIELDS.keys() == made_for_a_copy


def test_each_field_of_a_deed_belongs_to_a_kind():
    assert [kind.key for kind in KINDS] == list(DEEDS)
    fields = {name for kind in KINDS for name in (kind.key, *kind.extras)}
    assert fields | {"target", "if_", "unless", "save", "on"} == set(Deed.__struct_fields__)
