"""Rule ids in words, for explanations."""

from affray.engine.kit.options import Rules
from affray.engine.kit.registry import every_ruleset
from affray.engine.telling.teller import Teller
from affray.replays.story.words import Wording

TITLES = {
    "C1": "Combatants",
    "C2": "Weapons",
    "C3": "Ground",
    "C4": "Melee",
    "C5": "Walking",
    "C6": "Declarations",
    "C7": "Effects",
    "C8": "Choices",
    "C9": "The end",
    "C10": "Refusals",
    "C11": "Ruled actions",
    "C12": "The GM",
    "C13": "Flight",
    "C14": "Reserves",
    "A1": "Abilities and their cost",
    "A2": "Using an ability",
    "A3": "Range and areas",
    "A4": "Tests",
    "A5": "Saves",
    "A6": "Deeds",
    "A7": "Triggers",
    "A8": "Morale",
    "A9": "Regeneration",
    "A10": "Changes and bans",
    "A11": "Changing sides",
    "A12": "Summoning and dispelling",
    "A13": "Zones",
    "A14": "Sure and further attacks",
    "M1": "The map",
    "M2": "Room and queues",
    "M3": "Paths",
    "M4": "Clear lines",
    "M5": "Cover",
    "M6": "Doors",
    "M7": "Ways out",
    "M8": "Pushes",
    "M9": "The GM and the map",
}


def cite(rule_id: str, name: Wording | None = None) -> str:
    """A rule's id, title and standing, such as "C5 Walking (Affray's own rule)".

    Without a fight's wording, it looks in every ruleset. An id with no title comes back as it is.
    """
    rule = rule_id.removesuffix("h")
    if rule in TITLES:
        return f"{rule_id} {TITLES[rule]} (Affray's own rule)"
    sources: list[tuple[Rules | type[Rules], Teller]]
    if name and name.rules:
        sources = [(name.rules, name.teller)]
    else:
        sources = [(ruleset, ruleset.teller) for ruleset in every_ruleset()]
    for ruleset, teller in sources:
        if title := ruleset.titles.get(rule) or teller.published.get(rule):
            standing = "published rule" if rule in teller.published else f"{ruleset.name} rule"
            return f"{rule_id} {title} ({'house ruling' if rule != rule_id else standing})"
    return rule_id
