import pytest

from affray.replays.explain.citations import cite


@pytest.mark.parametrize(
    ("rule_id", "words"),
    [
        ("G8", "G8 Sweep (published rule)"),
        ("G8h", "G8h Sweep (house ruling)"),
        ("C4", "C4 Melee (Affray's own rule)"),
        ("X1h", "X1h"),
    ],
)
def test_a_citation_says_whose_rule_it_is(rule_id, words):
    assert cite(rule_id) == words
