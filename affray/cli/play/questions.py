"""Each kind of request as a question: what is shown, and the command that a line makes."""

from collections.abc import Iterable

from affray.cli.play.declaring import Draft
from affray.cli.play.deeds import read_deeds
from affray.cli.play.menus import numbered, show_menu, title_of
from affray.cli.play.terminal import Terminal
from affray.cli.play.vocabulary import labels, spoken, vocabulary
from affray.cli.play.words import Abandoned, Words
from affray.engine.abilities.using import USE
from affray.engine.commands.requests import Request, is_legal, menu_for
from affray.engine.dice.notation import Dice, faces_wanted, parse_dice
from affray.engine.kit.options import NONE
from affray.engine.state import State
from affray.engine.telling.words import die_name, listed, plain
from affray.events.commands import Choose, Command, Declaration, Declare, Event, Roll, Rule
from affray.events.consequences import PhaseChanged, Rolled, labelled
from affray.events.lenient import convert
from affray.replays.story import sentence
from affray.replays.story.commands import intent
from affray.replays.story.words import Cast


class Question:
    """A prompt that waits for nothing but Enter. `answer` then gives no command."""

    prompt = "GM>"

    def __init__(self, state: State, text: str = "") -> None:
        self._state, self._text = state, text

    def show(self, terminal: Terminal, in_full: bool = False) -> None:
        terminal.say(self._text, "dim")

    def words(self) -> list[str]:
        """What Tab may complete."""
        return []

    def answer(self, words: Words) -> Command | None:
        words.finish("the fight asks for nothing here, and `help` lists what you can do")
        return None


class Asking(Question):
    def __init__(self, state: State, request: Request) -> None:
        super().__init__(state)
        self._request, self._name = request, Cast(state)
        self.prompt = f"{self._name(request.actor)}>"

    def _show_request(self, terminal: Terminal, in_full: bool) -> None:
        assert self._state.asked
        terminal.say()
        terminal.say(sentence(self._state.asked, self._state), "bold")
        if ability := self._state.rules.abilities.get(self._request.ability):
            about = f"{plain(self._request.ability)}: {ability.about}"
            if ability.about and (in_full or terminal.is_new(about)):
                terminal.hang("  ", about, "dim")


class Declaring(Asking):
    """Enter repeats `last`, if that is still legal."""

    def __init__(self, state: State, request: Request, last: Declaration | None) -> None:
        super().__init__(state, request)
        can_repeat = last and last.action != "other" and is_legal(state, request.actor, last)
        self._last = last if can_repeat else None
        self._menu = menu_for(state, request.actor)
        self.prompt = f"{title_of(state, request.actor)}>"

    def show(self, terminal: Terminal, in_full: bool = False) -> None:
        show_menu(terminal, self._state, self._menu, in_full)
        if self._last:
            terminal.say(f"  Enter     as before: {intent(self._last, self._name)}", "dim")

    def words(self) -> list[str]:
        actor = self._state.combatants[self._request.actor]
        return [word for table in vocabulary(self._state, actor) for word in table]

    def answer(self, words: Words) -> Command:
        entries = numbered(self._state, self._menu)
        declared = Draft(self._state, self._menu, entries, words).read() if words else self._last
        if declared is None:
            raise Abandoned
        is_ruled = declared.does or declared.modifier  # C11
        return Declare(self._request.actor, declared, by="gm" if is_ruled else "seat")


class Choosing(Asking):
    def show(self, terminal: Terminal, in_full: bool = False) -> None:
        request, rules = self._request, self._state.rules
        self._show_request(terminal, in_full or bool(request.ability))
        words = labels(self._words_for_answers())
        entries = [
            (
                number,
                plain(words[one]) + " (Enter)" * (one == request.default),
                rules.help_for(request.purpose, one),
            )
            for number, one in enumerate(request.options, 1)
        ]
        if sum(bool(about) for *_, about in entries) > 1:
            terminal.describe(entries)
        else:
            terminal.offer((number, label) for number, label, _ in entries)
            for _, label, about in entries:
                if about:
                    terminal.hang("  ", f"{label.removesuffix(' (Enter)')}: {about}", "dim")

    def words(self) -> list[str]:
        return list(self._words_for_answers())

    def _words_for_answers(self) -> dict[str, str]:
        request = self._request
        return ({"yes": USE, "no": NONE} if request.ability else {}) | spoken(request.options)

    def answer(self, words: Words) -> Command:
        request = self._request
        if words.at_number:
            answer = words.take_entry(list(request.options))
        elif words:
            known = self._words_for_answers()
            short = {"y": USE, request.ability: USE, "n": NONE} if request.ability else {}
            answer = words.take(known, short) or words.reject("answer", labels(known).values())
        else:
            answer = request.default
        words.finish("give one answer")
        return Choose(request.actor, answer, by="seat")


class Rolling(Asking):
    """After a rewind, Enter gives the faces that were entered for this roll `before`."""

    def __init__(self, state: State, request: Request, before: Rolled | None) -> None:
        super().__init__(state, request)
        self._before = before
        self.prompt = f"{self._name(request.actor)}'s {die_name(request.dice)}>"

    def show(self, terminal: Terminal, in_full: bool = False) -> None:
        self._show_request(terminal, in_full)
        dice = parse_dice(self._request.dice)
        what = "the face" if isinstance(dice, Dice) and dice.number == 1 else faces_wanted(dice)
        rolled = ", or press Enter to have it rolled" if "seed" in self._state.start.dice else ""
        terminal.hint(f"  Type {what}, with nothing added{'' if self._before else rolled}.")
        if self._before:
            faces = listed(map(str, self._before.faces))
            terminal.say(f"  Enter     as before the rewind: {faces}", "dim")

    def answer(self, words: Words) -> Command:
        faces = words.faces()
        words.finish()
        if not faces and self._before and self._before.source == "entered":
            faces = list(self._before.faces)
        return convert({"actor": self._request.actor, "faces": faces or None, "by": "seat"}, Roll)


def rolled_before(state: State, request: Request, events: Iterable[Event]) -> Rolled | None:
    """This roll, as it was last made in a playing of the round that was rewound."""
    roll = (request.actor, labelled(request.purpose, request.ability), request.against)
    earlier = (made for key, made in state.this_round.rolls.items() if key[:3] == roll)
    die = sum(parse_dice(made.dice).number for made in earlier)
    wanted, number, found = (state.round, *roll, die, request.dice), 0, None
    for one in events:
        if isinstance(one, PhaseChanged):
            number = one.round
        elif isinstance(one, Rolled):
            is_wanted = (number, *one.label, one.dice) == wanted
            found = one if is_wanted else found
    return found


class Ruling(Asking):
    def __init__(self, state: State, request: Request) -> None:
        super().__init__(state, request)
        self.prompt = "It does>"

    def show(self, terminal: Terminal, in_full: bool = False) -> None:
        self._show_request(terminal, in_full)
        if self._request.note:
            terminal.say(f"  “{self._request.note}”")
        terminal.say(
            "  Any of: damage WHO 2d6, heal WHO 4, effect WHO NAME. Enter: nothing.", "dim"
        )

    def words(self) -> list[str]:
        return ["nothing"]

    def answer(self, words: Words) -> Command:
        if words.skip("nothing", "none"):
            words.finish()
        return Rule(self._request.actor, read_deeds(self._state, words), by="gm")
