"""The sample fights: each a scenario, and the log that playing it writes."""

from pathlib import Path

from affray.engine.ruleset import word_of

SAMPLES = {
    "fighter": "A fighter against AC 14: one d20 decides success and damage (greatswords).",
    "troll": "Bob and the troll: opposed rolls slide the damage die (steps).",
    "spear-wall": "A spear wall holds off a mob (greatswords).",
    "brawl": "A three-sided tavern brawl (steps).",
}


def sample_path(name: str) -> Path:
    return Path(__file__).with_name(word_of(name, SAMPLES, "sample") + ".toml")


def sample_log(name: str) -> Path:
    return sample_path(name).with_suffix(".jsonl")
