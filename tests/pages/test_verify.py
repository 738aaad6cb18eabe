"""verify.html is built, and held to the command line. Python starts once for all of these."""

import json
import shutil
import zipfile
from contextlib import closing
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from playwright.sync_api import expect

from affray import replay_page
from affray.events.codec import HASH, encode
from affray.events.receipts import HostKey
from affray.hosting import GM
from affray.replays.explain import explain
from affray.scenarios.samples import sample_log
from tests.cli.terminal import affray
from tests.fair.tables import Table, duel
from tests.logs import forged, line_of
from tests.needs import need
from tests.pages import ambush, drivers
from tests.pages.browser import watched_page
from tests.pages.players import download
from tests.signatures import edge_cases
from verify import build, packages

CORPUS = Path(__file__).parents[1] / "corpus"
LINES = sample_log("troll").read_bytes().splitlines(keepends=True)
ROLL, BLOW = line_of(LINES, "rolled"), line_of(LINES, "damaged")
RECEIPT = HostKey.generate().sign("", len(LINES), LINES[-1][HASH].decode())
LONG = 180_000  # milliseconds, for a busy machine
CARRYING = """html => {
    const carried = new DataTransfer();
    carried.items.add(new File([html], "sent.html"));
    return carried;
}"""
NOTING_PROGRESS = """window.progressed = [];
new MutationObserver(() => document.querySelector("progress:not([hidden])")
    && progressed.push(document.getElementById("doing")?.textContent)
).observe(document, {subtree: true, childList: true})"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need(shutil.which("npm"), "npm")
    file = tmp_path_factory.mktemp("verify") / "verify.html"
    done = CliRunner().invoke(build.main, ["-o", str(file)])
    need(done.exit_code == 0 or "failed:" not in done.output, f"A package ({done.output})")
    assert done.output == f"{sha256(file.read_bytes()).hexdigest()}  {file}\n"
    return file


@pytest.fixture(scope="module")
def page(browser, built):
    page = watched_page(browser, built.as_uri(), offline=True, before=NOTING_PROGRESS)
    page.wait_for_selector("[data-state=idle]", timeout=LONG)
    yield page
    assert page.faults == []
    assert {one.url for one in page.requested if one.url[:5] != "blob:"} == {built.as_uri()}
    page.context.close()


@pytest.fixture
def write(tmp_path):
    def write(name, *chunks):
        (tmp_path / name).write_bytes(b"".join(chunks))
        return tmp_path / name

    return write


def said(page, *sent, kept=()):
    page.locator("#clear").dispatch_event("click")
    if kept:
        page.set_input_files("#kept", kept)
    page.set_input_files("#sent", sent)
    page.wait_for_selector("[data-state=idle] #said", timeout=LONG)
    return page.locator("#said").text_content()


def by_the_command(log, *options):
    first, *_ = affray(["audit", *map(str, (log, *options))]).stdout.splitlines()
    verdict = first.removeprefix(f"{log}: ")
    return f"{log.name}: {verdict.replace('`', '')}"


def test_the_same_inputs_give_the_same_bytes(built, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    assert build.build() == built.read_bytes()


def test_its_wheel_is_stored_so_that_no_version_of_zlib_shows():
    with zipfile.ZipFile(BytesIO(packages.own_wheel()[1])) as wheel:
        assert {entry.compress_type for entry in wheel.infolist()} == {zipfile.ZIP_STORED}


def test_a_package_with_another_hash_is_refused(tmp_path):
    pin = packages.PINS[0]
    (tmp_path / pin.file).write_bytes(b"something else")
    with pytest.raises(packages.BuildError, match=f"{pin.sha256} is pinned"):
        packages.fetched(pin, tmp_path)


def test_it_shows_its_progress_as_python_starts(page):
    assert {"Starting Python…", "Loading Affray…"} <= {*page.evaluate("progressed")}


def test_it_gives_the_commands_verdicts_and_findings_on_the_corpus(page):
    reports = affray(["audit", str(CORPUS), "--jobs", "1", "--json"]).stdout.splitlines()
    assert len(reports) == len(list(CORPUS.glob("*.jsonl"))) > 0
    for report in map(json.loads, reports):
        log = Path(report["file"])
        assert said(page, log) == by_the_command(log)
        shown = page.locator("#audit").text_content()
        assert all(each["text"].replace("`", "") in shown for each in report["findings"]), log
        assert page.locator("#head").text_content() == report["head"]


def test_it_names_the_line_that_the_command_does_in_a_forgery(page, write):
    edited = LINES[BLOW - 1].replace(b'"amount":', b'"amount":9')
    for lines, bad in [
        (forged(LINES, ROLL, faces=[1]), ROLL),
        (forged(LINES, BLOW, amount=7), BLOW),
        ([*LINES[: BLOW - 1], edited, *LINES[BLOW:]], BLOW),
        ([*LINES[:4], *LINES[5:]], 5),
        ([*LINES[:8], LINES[8][:90]], 9),
    ]:
        log = write("forged.jsonl", *lines)
        assert said(page, log) == by_the_command(log)
        expect(page.locator("#verdict")).to_have_text(f"Audited here: unsound at line {bad}")


def test_it_checks_receipts_as_the_command_does(page, write):
    for lines, receipt, words in [
        (LINES, RECEIPT, "sound and complete"),
        (LINES[:10], RECEIPT, "cut short"),
        (forged(LINES, 1, meta={"title": "Another"}), RECEIPT, "not the head that the host signed"),
        (LINES, replace(RECEIPT, length=10), "signature is false"),
    ]:
        log, file = write("log.jsonl", *lines), write("receipt.json", encode(receipt))
        assert words in (verdict := said(page, log, kept=[file]))
        assert verdict == by_the_command(log, "--receipt", file)


def test_it_accepts_the_signatures_and_keys_that_the_command_does(page, write):
    log = write("log.jsonl", *LINES[:2])
    blank = replace(RECEIPT, length=2, head=LINES[1][HASH].decode())
    for name, (key, signature, is_accepted) in edge_cases(blank.message()).items():
        file = write("receipt.json", encode(replace(blank, host_key=key, signature=signature)))
        verdict = said(page, log, kept=[file])
        assert verdict == by_the_command(log, "--receipt", file), name
        assert ("signature is false" not in verdict) == is_accepted, name


def test_only_fair_dice_get_a_tick_and_a_secret_act_comes_first(page, write, tmp_path):
    def played(name, *acts):
        scenario, bots = duel(hp=29, hidden=["monsters"]), {"monsters": "sensible"}
        with closing(Table(tmp_path / name, scenario, bots=bots)) as table:
            table.play(player := table.client(), rounds=1)
            for act in acts:
                table.gm(**act)
            table.play(player)
            kept = write(f"{name}.proof.jsonl", *player.proof())
            return write(f"{name}.jsonl", *table.host.export(table.fight, GM)), kept

    log, kept = played("honest")
    assert said(page, log, kept=[kept]) == by_the_command(log, "--copy", kept)
    expect(page.locator("#verdict.good")).to_have_text("Audited here: sound and fair")
    expect(page.locator("#result.good")).to_contain_text("provably fair to party in every round")

    log, _ = played("raised", {"target": "orc", "set": {"max_hp": 55}})
    said(page, log)
    expect(page.locator("#verdict.doubt")).to_contain_text("secret GM acts")
    expect(page.locator("#result.doubt li").first).to_contain_text("from 29 to 55")
    expect(page.locator("#result li").first).to_be_in_viewport()

    said(page, sample_log("troll"))
    expect(page.locator("#verdict.doubt")).to_have_text("Audited here: sound, dice unproved")
    expect(page.locator("#result.doubt li.doubt").first).to_contain_text("not proved fair")


def test_it_takes_a_proof_and_holds_a_whole_log_to_it(page, write):
    proof = write("proof.jsonl", *ambush.PROOF)
    assert said(page, proof) == by_the_command(proof)
    expect(page.locator("#result")).to_contain_text(f"{ambush.KEY.public} signed for")
    for lines, words in (ambush.WHOLE, "sound and complete"), (ambush.TOUGHER, "unsound at line 1"):
        log = write("whole.jsonl", *lines)
        assert words in (verdict := said(page, log, kept=[proof]))
        assert verdict == by_the_command(log, "--copy", proof)


def test_it_makes_the_replay_of_a_dropped_page_from_the_log_alone(page):
    html = replay_page(LINES).replace(" damage", " LIES")
    page.locator("#clear").dispatch_event("click")
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(CARRYING, html)})
    differs = "Audited here: the page is not what its log gives"
    expect(page.locator("#verdict.bad")).to_have_text(differs, timeout=LONG)
    expect(page.locator("#result.bad")).to_contain_text("LIES")
    page.locator(f".story [data-line='{BLOW}']").click()
    reasons = [reason.text for reason in explain(LINES, BLOW).reasons]
    expect(page.locator(".why ol p > span")).to_have_text(reasons)
    expect(page.locator("#replay")).not_to_contain_text("LIES")
    assert download(page, "Download the log").read_bytes() == b"".join(LINES)


def test_it_makes_the_very_page_that_this_python_does(page, write):
    for log in sorted(CORPUS.glob("*.jsonl")):
        said(page, write("sent.html", replay_page(log, side="gm").encode()))
        assert "exactly what its log gives" in page.locator("#of-page").text_content(), log


def test_kept_files_are_added_and_removed_one_by_one_and_the_boxes_swap(page, write):
    log, receipt = write("log.jsonl", *LINES), write("receipt.json", encode(RECEIPT))
    assert "the two boxes are swapped" in said(page, receipt, kept=[log])
    page.get_by_role("button", name="Swap the boxes").click()
    expect(page.locator("#said")).to_have_text("log.jsonl: sound and complete", timeout=LONG)
    for _ in range(2):
        page.set_input_files("#kept", sample_log("fighter"))
    expect(page.locator("#kept-names li")).to_have_text(["receipt.json", "fighter.jsonl"])
    expect(page.locator("#said")).to_contain_text("are of different fights", timeout=LONG)
    page.get_by_role("button", name="Remove fighter.jsonl").click()
    expect(page.locator("#result")).to_contain_text("signed for lines 1 to", timeout=LONG)


def test_it_says_when_a_log_needs_a_plug_in_or_a_newer_release(page, write):
    for change, words in [
        ({"ruleset": "homebrew"}, "not audited: the ruleset 'homebrew' is not installed"),
        ({"revision": 99}, "upgrade Affray"),
        ({"format": 99}, "upgrade Affray"),
    ]:
        assert words in said(page, write("log.jsonl", *forged(LINES, 1, **change)))
        expect(page.locator("#result")).to_contain_text("needs that release's verify.html")


def test_a_file_given_during_an_audit_takes_its_place(page, write):
    page.locator("#clear").dispatch_event("click")
    page.set_input_files("#sent", sample_log("fighter"))
    assert said(page, write("cut.jsonl", *LINES[:10])) == "cut.jsonl: sound, but not complete"
    expect(page.locator("#head")).to_have_text(LINES[9][HASH].decode())


def test_a_file_past_the_limit_is_refused_unread(page, write):
    with (huge := write("huge.jsonl")).open("wb") as file:
        file.truncate((256 << 20) + 1)
    assert "huge.jsonl is over 256 MiB" in said(page, huge)


@pytest.mark.parametrize("driver", [drivers.firefox, drivers.webkit])
def test_other_browsers_clear_a_page_and_catch_a_forgery(driver, built, server, write, tmp_path):
    honest = write("honest.html", replay_page(LINES).encode())
    forgery = write("forgery.jsonl", *forged(LINES, BLOW, amount=99))
    with driver(server, tmp_path) as window:
        window.visit(built.as_uri())
        window.find("[data-state=idle] #boxes")
        window.type("What you were sent", str(honest))
        window.find("#badges", "Audited here")
        window.click("[aria-label='Next round']")
        window.find(".transport .place", "Round\u00a01")
        window.click("button", "Start over")
        window.type("What you were sent", str(forgery))
        window.find("[data-state=idle] #said", by_the_command(forgery))
