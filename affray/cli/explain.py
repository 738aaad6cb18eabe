"""`affray explain`: why an event came out as it did."""

import click

from affray.cli.output import Rows, json_option, print_json
from affray.cli.progress import progress
from affray.events.errors import located
from affray.replays import explain as tracing
from affray.replays.explain import Explanation
from affray.replays.explain.layout import columns


@click.command("explain")
@click.argument("log", type=click.Path(readable=False))
@click.option("--line", metavar="N", type=int, help="The event at this line of the log.")
@click.option("--round", "number", metavar="N", type=int, help="What happened in this round.")
@click.option(
    "--who", "--combatant", metavar="ID", help="What this combatant did, and what happened to it."
)
@json_option
def explain(log: str, line: int | None, number: int | None, who: str | None, as_json: bool) -> None:
    """Say why something in LOG came out as it did, with the rule behind each figure.

    Give --line, or else --round, --who or both. The figures are the log's own: `affray audit`
    checks them against the rules.
    """
    if (line is None) == (number is None and who is None):
        raise click.UsageError("give --line N, or else --round N, --who ID or both")
    with located(file=log), progress("Reading"):
        if line is None:
            found = tracing.account(log, round=number, who=who)
        else:
            found = [tracing.explain(log, line)]
    if as_json:
        for explanation in found:
            print_json(explanation)
    else:
        print_explanations(found)


def print_explanations(found: list[Explanation]) -> None:
    rows = Rows()
    if not found:
        rows.row(("The log has nothing on that.", ""))
    for one in found:
        rows.gap()
        rows.row((f"Round {one.round}, line {one.line}: ", "dim"), (one.sentence, "bold"))
        if one.undone_by:
            rows.row((f"This was undone by the rewind at line {one.undone_by}.", "magenta"))
        if one.rules or len(one.reasons) > 1:
            for margin, text in columns(one):
                rows.row((text, ""), margin=margin)
    rows.gap()
    for citation in sorted({rule for one in found for rule in one.rules}, key=_in_book_order):
        rule, _, title = citation.partition(" ")
        rows.row((f"{rule:<4}  {title}", "yellow" if "(house" in title else "dim"))


def _in_book_order(citation: str) -> tuple[str, int, str]:
    return citation[:1], len(citation.partition(" ")[0].removesuffix("h")), citation
