"""The command line. A command's module is imported only when the command is run."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from affray.cli.output import print_error, tolerate_any_encoding
from affray.events.errors import AffrayError, UnsoundLog, quoted, suggest

# Under each heading of the help: a command's name, its module in affray.cli, and what it does.
SECTIONS = {
    "Play": {
        "demo": ("demo", "Play, log and audit two sample fights."),
        "run": ("run", "Play a scenario and tell the fight."),
        "play": ("play", "Play a fight from menus in the terminal."),
    },
    "Settle a dispute": {
        "replay": ("replay", "Tell a fight from its log, or make a page of it."),
        "explain": ("explain", "Say why an event came out as it did."),
        "audit": ("audit", "Check logs against their chain, the rules and the dice."),
        "diff": ("diff", "Show where two logs of one fight first differ."),
        "whatif": ("whatif", "Play a log again with the same dice and one change."),
        "luck": ("luck", "Say how lucky each combatant's dice were."),
    },
    "Test and balance": {
        "test": ("test", "Check scenarios and logs against what they expect."),
        "extract": ("extract", "Turn a log into a scenario, to keep as a test."),
        "odds": ("odds", "Work out exact odds."),
        "simulate": ("simulate", "Play a scenario many times and count the results."),
        "schema": ("schema", "Print the JSON Schema of scenarios, for an editor."),
        "bestiary": ("bestiary", "Show how a file of stat blocks is read."),
    },
    "Host": {
        "serve": ("serve", "Host fights over HTTP."),
        "stdio": ("stdio", "Host fights over standard input and output."),
        "keygen": ("signing", "Make a key for signing receipts."),
        "receipt": ("signing", "Sign a log's length and head."),
        "export": ("stores", "Write a store's fights out as logs."),
        "import": ("stores", "Put logs into a store."),
    },
    "Look after a store": {
        "fights": ("operating", "List and find stored fights."),
        "finalize": ("operating", "Make ended fights final."),
        "results": ("operating", "List final fights, in order."),
        "delete": ("operating", "Erase fights, by id, label or age."),
        "backup": ("operating", "Copy a store while its game runs."),
        "restore": ("operating", "Copy a backup into a new store."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}

# As a shell reports death by SIGINT and SIGPIPE. Status 1 would say that a check found something.
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Affray(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        tolerate_any_encoding()
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"there is no command {quoted(cmd_name)}{suggest(cmd_name, COMMANDS)}")
        # Found by its own name, which for `import` cannot be the function's.
        members = vars(import_module(f"affray.cli.{COMMANDS[cmd_name][0]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), does) for name, (_, does) in section.items()]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # here a failure can still be handled, and at exit it cannot
        except AffrayError as error:
            print_error(error)
            ctx.exit(1 if isinstance(error, UnsoundLog) else 2)
        except (KeyboardInterrupt, click.Abort):
            print("\nInterrupted.", file=sys.stderr)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _abandon_stdout()
            ctx.exit(PIPE_CLOSED)
        except OSError as error:  # such as a full disk behind stdout
            _abandon_stdout()
            print_error(error)
            ctx.exit(2)


def _abandon_stdout() -> None:
    """Python flushes once more as it exits, and would complain again."""
    with suppress(OSError):
        stdout = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), stdout)


@click.group(
    "affray",
    cls=_Affray,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `affray demo`. Exit status: 0 success, 1 a check found something, "
    "2 unusable input.",
)
@click.version_option(package_name="affray", message="affray %(version)s")
def main() -> None:
    """A combat engine in which a fight is its log."""
