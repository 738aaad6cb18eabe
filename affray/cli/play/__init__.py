"""`affray play`: a fight from menus in the terminal."""

import shlex
from contextlib import closing, suppress
from pathlib import Path

import click

from affray.cli import INTERRUPTED
from affray.cli.bots import bot_option
from affray.cli.output import print_notes
from affray.cli.play.game import Game, Preferences
from affray.cli.play.logfile import LogFile
from affray.cli.play.seats import Seats
from affray.cli.variants import ruleset_option
from affray.events.errors import BadInput
from affray.events.files import using
from affray.events.lenient import convert
from affray.events.limits import Name
from affray.replays.fight import DiceMode, Fight, fresh_seed
from affray.replays.logfiles import is_log
from affray.scenarios import Scenario, load_scenario
from affray.scenarios.samples import SAMPLES, find_scenario


@click.command("play", epilog=f"The samples are {', '.join(SAMPLES)}.")
@click.argument("source", metavar="SCENARIO|SAMPLE|LOG|LINK")
@bot_option
@ruleset_option
@click.option(
    "--dice",
    type=click.Choice(["seed", "entered"], case_sensitive=False),
    help="Roll from a seed (the default), or ask for the faces rolled at the table.",
)
@click.option("--bots-roll", is_flag=True, help="With entered dice, bots roll their own.")
@click.option("--seed", metavar="S", help="Roll from this seed, and not the scenario's.")
@click.option("--author", metavar="NAME", default="GM", help="Who gives the GM's acts.")
@click.option("--pause", is_flag=True, help="Wait for Enter before a round that only bots play.")
@click.option("-o", "--output", metavar="LOG", help="The new log. It never replaces a file.")
def play(
    source: str,
    bots: tuple[str, ...],
    ruleset: str | None,
    dice: DiceMode | None,
    bots_roll: bool,
    seed: str | None,
    author: str,
    pause: bool,
    output: str | None,
) -> None:
    """Play a scenario or a sample from menus, or go on from a log.

    With a seat's link, in quotes, take that seat in a hosted fight.

    You play everyone but those given to a --bot, as in `--bot monsters`.

    Answer with a menu's numbers or with words, such as `attack orc`. At any prompt, `gm`
    steps in and `help` says more. The log is saved after every command, so leave when you like.
    """
    if source.strip().lower().startswith(("http://", "https://")):
        if any((bots, ruleset, dice, bots_roll, seed, author != "GM", pause, output)):
            raise click.UsageError("a hosted fight is set up by its host; give only the link")
        from affray.cli.play.hosted import play_hosted  # which needs the extra `client`

        play_hosted(source)
        return
    preferences = Preferences(convert(author, Name, "--author"), pause, bots_roll)
    path = find_scenario(source)
    with closing(LogFile()) as log:
        if _can_resume(path):
            if dice or seed is not None:
                raise BadInput("a log keeps its own dice; drop --dice and --seed", file=source)
            if ruleset is not None:
                raise BadInput("a log keeps its own ruleset; drop --ruleset", file=source)
            seats = Seats({})
            fight = log.resume(source, output, lambda fight: _seat(fight, seats, bots))
        else:
            scenario = load_scenario(path, ruleset=ruleset)
            print_notes(*scenario.notes)
            fight, seats = _start(scenario, dice or "seed", seed, log)
            _seat(fight, seats, bots)
            if output is None:
                log.create_like(fight, Path(Path(path).name).with_suffix(".jsonl"))
            else:
                log.create(fight, output)
        try:
            with suppress(EOFError):
                Game(fight, log, seats, preferences).play()
        except KeyboardInterrupt:
            log.save(fight)
            raise click.exceptions.Exit(INTERRUPTED) from None
        finally:
            print_notes(_how_to_go_on(fight, log, seats, preferences))


def _can_resume(path: str | Path) -> bool:
    with using(path):
        if not Path(path).is_file():
            Path(path).stat()
            if Path(path).is_dir():
                raise IsADirectoryError
            return False  # a pipe can be read only once, and cannot be added to
    return is_log(path)


def _start(
    scenario: Scenario, dice: DiceMode, seed: str | None, log: LogFile
) -> tuple[Fight, Seats]:
    if seed is None and scenario.seed is None:
        seed = fresh_seed()  # with entered dice too, for the rolls that nobody types
    if scenario.rounds:
        log.notices.append(
            "The scenario's script is not played. To go on after it, play the log that "
            "`affray run -o` writes."
        )
    return Fight.start(scenario, seed=seed, dice=dice), Seats(scenario.casting())


def _seat(fight: Fight, seats: Seats, bots: tuple[str, ...]) -> None:
    for wish in bots:
        try:
            seats.hand_over(fight.state, wish)
        except BadInput as error:
            raise BadInput(error.problem, "--bot") from None


def _how_to_go_on(fight: Fight, log: LogFile, seats: Seats, preferences: Preferences) -> str:
    path = log.path
    named = f"./{path}" if path.startswith("-") else path
    if fight.over and log.has_all_of(fight):
        return f"The log is in {path}. To check it: {shlex.join(['affray', 'audit', named])}"
    again = ["affray", "play", named]
    for name, bot in seats.players(fight.state).items():
        if bot:
            again += ["--bot", name if bot == "sensible" else f"{name}={bot}"]
    again += ["--bots-roll"] * preferences.bots_roll + ["--pause"] * preferences.pause
    again += ["--author", preferences.author] * (preferences.author != "GM")
    return f"The log is in {path}. To go on: {shlex.join(again)}"
