"""The pages tell in one line what came to nothing in a round."""

from playwright.sync_api import expect

import affray


def test_a_rounds_lapses_are_one_line_until_every_line_is_asked_for(show):
    combatants = [
        {"id": name.lower(), "name": name, "side": side, "hp": 5, "at": [x, y]}
        for y, (name, side, x) in enumerate([("Ann", "a", 0), ("Bo", "a", 0), ("Orc", "b", 9)])
    ]
    fight = affray.Fight.start({"ruleset": "greatswords", "combatants": combatants}, seed=1)
    for who, target in ("ann", "orc"), ("bo", "orc"), ("orc", "ann"):
        fight.declare(who, targets=[target], stay=True)
    page = show(fight.lines)
    lapses = page.locator(".story a", has_text="comes to nothing")
    expect(lapses).to_have_count(1)
    expect(lapses).to_contain_text(
        "Ann's attack comes to nothing: Orc is too far away. Likewise for Bo. "
        "Orc's attack comes to nothing: Ann is too far away."
    )
    page.get_by_label("Every line").check()
    expect(lapses).to_have_count(3)
