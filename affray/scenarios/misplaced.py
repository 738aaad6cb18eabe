"""Where a scenario's key belongs, for one that is spelt right but stands in the wrong table."""

from collections import defaultdict

from affray.engine.kit.registry import every_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.events.abilities import DEEDS
from affray.events.lenient import spelt

_TOP = "at the top, which in TOML is before any [heading]"


def home_of(key: str, place: str) -> str:
    """A sentence that says where `key` goes, or nothing."""
    homes = dict.fromkeys(("ruleset", "revision", "seed", "sealed", "packs"), _TOP)
    # In a script or a table of effects, a word such as `damage` is no stray from elsewhere.
    if not place.startswith(("rounds", "expect", "rules.", "abilities", "effects", "packs")):
        homes |= dict.fromkeys(("rules", "combatants", "rounds", "expect"), _TOP)
        homes |= dict.fromkeys(("id", "side", "hp", "weapons"), "in a combatant")
        homes |= dict.fromkeys(("damage", "bonus", "reach", "range"), "in one of `weapons`")
        homes["title"] = "under `meta`"
        owners = defaultdict[str, dict[str, None]](dict)
        for ruleset in every_ruleset():
            homes |= dict.fromkeys((*ruleset.stats, *ruleset.sheet_only), "in a combatant")
            for option in ruleset.__struct_fields__:
                owners[option][f"`{ruleset.name}`"] = None
        homes |= {key: f"in the `rules` of {' or '.join(names)}" for key, names in owners.items()}
        homes |= dict.fromkeys(Ruleset.__struct_fields__, "in `rules`")
    elif place.split(".")[-2:-1] == ["abilities"]:
        homes |= dict.fromkeys((*DEEDS, "kind", "rounds"), "in one of `does`")
    key = spelt(key, homes)
    return f"`{key}` goes {homes[key]}." if key in homes else ""
