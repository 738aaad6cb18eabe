"""Rule ids in words, for explanations."""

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
    "G1": "Stats",
    "G2": "Damage stat",
    "G3": "Combat roll",
    "G4": "Contest phase",
    "G5": "Contested rolls",
    "G6": "Defend",
    "G7": "Resolve phase",
    "G8": "Sweep",
    "G9": "Beleaguer",
    "G10": "Interpose",
    "G11": "Retreat",
    "G12": "Disengage",
    "G13": "Force and maneuvers",
    "G14": "Criticals and fumbles",
    "G15": "Combinations",
    "G16": "Aftermath",
    "S1": "Stats and order",
    "S2": "Attack",
    "S3": "Defense",
    "S4": "Steps",
    "S5": "The scale",
    "S6": "Goals",
    "S7": "Closing",
    "S8": "Reactions",
    "S9": "Free attacks",
    "S10": "Retreat",
}


def cite(rule_id: str) -> str:
    """A rule's id, title and standing, such as "G8h Sweep (house ruling)".

    An id from someone else's ruleset comes back as it is.
    """
    rule = rule_id.removesuffix("h")
    if rule not in TITLES:
        return rule_id
    if rule.startswith("C"):
        standing = "Affray's own rule"
    elif rule != rule_id:
        standing = "house ruling"
    else:
        standing = "published rule"
    return f"{rule_id} {TITLES[rule]} ({standing})"
