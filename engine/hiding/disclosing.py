"""What a ruleset promises of its events, so that players can be shown more of them."""

from typing import NamedTuple

from affray.engine.kit.options import Rules


class Discloses(NamedTuple):
    """With no promise, players see only the faces of its rolls while anyone is hidden.

    - `rolls`: a roll's terms hold only its roller's figures, and its needs only its opponent's.
    - `facts`, `choices`, `options`: the kinds of `Fact`, the purposes of choices, and the options
      of declarations that tell nothing of anyone's figures.
    """

    rolls: bool = False
    facts: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


_NOTHING = Discloses()


def promise_of(rules: Rules) -> Discloses:
    """It is not inherited, since a subclass may put anything in a roll."""
    return vars(type(rules)).get("discloses", _NOTHING)  # type: ignore[no-any-return]
