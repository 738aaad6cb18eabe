"""Where a scenario's key belongs, for one that is spelt right but stands in the wrong table."""

from affray.engine.greatswords import Greatswords
from affray.engine.ruleset import Ruleset
from affray.engine.steps import Steps
from affray.events.lenient import spelt

_TOP = "at the top, which in TOML is before any [heading]"


def home_of(key: str, place: str) -> str:
    """A sentence that says where `key` goes, or nothing."""
    homes = dict.fromkeys(("ruleset", "revision", "seed", "sealed"), _TOP)
    # In a script or a table of effects, a word such as `damage` is no stray from elsewhere.
    if not place.startswith(("rounds", "expect", "rules.")):
        homes |= dict.fromkeys(("rules", "combatants", "rounds", "expect"), _TOP)
        homes |= dict.fromkeys(("id", "side", "hp", "weapons"), "in a combatant")
        homes |= dict.fromkeys(("damage", "bonus", "reach", "range"), "in one of `weapons`")
        homes["title"] = "under `meta`"
        for ruleset in Greatswords, Steps:
            stats = (*ruleset.stats, *ruleset.sheet_only)
            homes |= dict.fromkeys(stats, f"in a combatant of `{ruleset.name}`")
            homes |= dict.fromkeys(ruleset.__struct_fields__, f"in the `rules` of `{ruleset.name}`")
        homes |= dict.fromkeys(Ruleset.__struct_fields__, "in `rules`")
    key = spelt(key, homes)
    return f"`{key}` goes {homes[key]}." if key in homes else ""
