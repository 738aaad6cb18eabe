"""The sample fights: each a scenario, and the log that playing it writes."""

import os
from pathlib import Path

from affray.engine.kit.options import word_of
from affray.events.errors import BadInput, suggest
from affray.events.lenient import spelt

SAMPLES = {
    "fighter": "A fighter against AC 14: one d20 decides success and damage (greatswords).",
    "troll": "Bob and the troll: opposed rolls slide the damage die (steps).",
    "spear-wall": "A spear wall holds off a mob (greatswords).",
    "brawl": "A three-sided tavern brawl (steps).",
    "doorway": "Three hold a door against a mob (greatswords).",
    "crypt": "Five with spells against goblins and ghouls (classic).",
    "lair": "A troll that rises again, and a dragon (classic).",
}


def sample_path(name: str) -> Path:
    return Path(__file__).with_name(word_of(name, SAMPLES, "sample") + ".toml")


def sample_log(name: str) -> Path:
    return sample_path(name).with_suffix(".jsonl")


def find_scenario(name: str) -> str | Path:
    """The file of that name or, where there is none, the sample."""
    if os.path.lexists(name) and not os.path.isdir(name):  # noqa: PTH112  (it never raises)
        return name
    if spelt(name, SAMPLES) in SAMPLES:
        return sample_path(name)
    if name.replace("-", "").isalnum() and not os.path.lexists(name):
        raise BadInput(f"there is no such file or sample{suggest(name, SAMPLES)}", file=name)
    return name
