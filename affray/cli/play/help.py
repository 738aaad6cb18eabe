"""All that can be typed, with the words that this fight's ruleset and content add."""

from collections.abc import Iterator

from affray.cli.play.terminal import Terminal
from affray.engine.round.actions import actions_in
from affray.engine.state import State

Rows = Iterator[tuple[str, str]]

_DECLARING = (
    ("1 5", "numbers from the menu, several to a line"),
    ("attack orc with dagger", "switch weapons; `item NAME` is what to snatch"),
    ("attack orc stay", "without a step"),
    ("move 3 4", "also hold, retreat and recover"),
    ("other swings on a rope", "the GM is then asked what it does"),
    ("as ayla", "declare for another, or change a declaration"),
)
_RULING = (("attack orc modifier -2", "the GM's modifier"),)
_USING = (
    ("use fireball at orc", "an ability or an item; its name alone will do"),
    ("fireball at 3 4 careful", "at a square, and only if it catches no ally"),
)
_DOORS = (("open 3 4", "a door, or shut one"),)
_ROLLING = (("3 5", "each die's face, with nothing added"),)
_ANYWHERE = (
    ("look [WHO]", "the field, or a combatant's or side's sheets"),
    ("why LINE, why WHO", "explain a line, or a combatant's last round"),
    ("menu", "the question again, with what each entry does"),
    ("concede SIDE", "give up for a side"),
)
_IN_A_SEAT = (
    ("endorse KEY", "say that another device is yours too"),
    ("forfeit WHO", "give up a seal that was made on a device that is lost"),
    ("quit", "leave; a sealed declaration is opened first"),
)
_AT_THE_TABLE = (
    ("auto", "let a bot give this one answer"),
    ("bot SIDE[=NAME]", "hand over to a bot; `human SIDE` takes it back"),
    ("quit", "leave; the log is saved after every command"),
)
_IN_A_COPY = (("reveal", "show the hidden figures from now on"),)
_GM = (
    ("gm", "the acts as a menu; `author NAME` signs them"),
    ("gm damage orc 2d6 of fire", "or gm heal party 4; a group or a side is all of it"),
    ("gm roll 2d6 needs 9", "any dice on the record, perhaps `for` someone"),
    ("gm set ayla hp 16", "hp, max_hp, speed or any stat"),
    ("gm place ayla 3 4", "put someone on a square"),
    ("gm effect orc stun for 2", "for so many rounds; gm lift orc stun"),
    ("gm give ayla 3 arrow", "or gm take ayla arrow"),
    ("gm add 2 orc", "more of a kind, numbered on"),
    ("gm add wolf side wild hp 7", "and any stats, weapon bite d6, at 3 4"),
    ("gm remove orc", "it counts as fled; gm bring back orc"),
    ("gm orders orc keep at 30", "or hold 3 4, prefer WHO, retreat below 5, always WORD, none"),
    ("gm enter ogre", "call in one who is in reserve"),
    ("gm private roll d6", "or note: left out of the players' copies"),
    ("gm note TEXT", "or, about someone: gm note orc: TEXT"),
    ("gm end SIDE", "or gm end draw"),
    ("gm rewind 2", "to the start of that round, even after the end"),
)
_GM_ON_A_MAP = (("gm square 3 4 wall", "change a square; gm open 3 4, gm shut 3 4"),)


def show_help(terminal: Terminal, state: State, *, is_seat: bool = False) -> None:
    """The seat of a hosted fight is not its GM."""
    using, on_a_map = bool(state.rules.abilities), bool(state.map)
    own = _IN_A_SEAT if is_seat else (*_AT_THE_TABLE, *_IN_A_COPY * bool(state.start.copy))
    acts = () if is_seat else (*_GM, *_GM_ON_A_MAP * on_a_map)
    sections = {
        "To declare": (*_DECLARING, *_RULING * (not is_seat), *_USING * using, *_DOORS * on_a_map),
        f"In {state.rules.name}": tuple(_own_words(state)),
        "To roll": _ROLLING * ("entered" in state.start.dice),
        "At any prompt": (*_ANYWHERE, *own),
        "The GM, at any prompt. End an act with `because` and the reason.": acts,
    }
    for heading, rows in sections.items():
        if rows:
            terminal.say()
            terminal.say(heading, "bold")
        for typed, does in rows:
            terminal.hang(f"  {typed:<28} ", does)
    terminal.say()


def _own_words(state: State) -> Rows:
    rules = state.rules
    if line := rules.help.get("targets"):
        yield "attack orc wolf", line
    for action, line in actions_in(state).items():
        if action in rules.actions or (action in rules.help and action not in rules.stats):
            yield action, rules.help.get(action, line)
    for name, option in rules.declares.items():
        yield name + " …" * (True not in option.values), option.about
