"""People at the play page."""

from pathlib import Path

import httpx2
from playwright.sync_api import expect

from tests.pages.drivers import eventually
from tests.server.running import OPERATOR

HIDE = """Object.defineProperty(document, "hidden", {value: true});
    document.dispatchEvent(new Event("visibilitychange"))"""


class Hosted:
    """A fight made over HTTP, and the links to it."""

    def __init__(self, server, scenario, **terms):
        self.url = server.url
        made = self._call("POST", "fights", OPERATOR, json={"scenario": scenario, **terms})
        self.tokens = made.json()
        self.name = self.tokens["fight"]

    def _call(self, method, path, token, **more):
        headers = {"Authorization": f"Bearer {token}"}
        response = httpx2.request(method, self.url + path, headers=headers, trust_env=False, **more)
        assert response.is_success, response.text
        return response

    def link(self, who):
        token = self.tokens["seats"].get(who) or self.tokens[who]
        return f"{self.url}#fight={self.name}&token={token}"

    def view(self):
        return self._call("GET", f"fights/{self.name}", self.tokens["gm"]).json()

    def send(self, kind, **command):
        """As the GM."""
        self.post("commands", {"type": kind, **command})

    def post(self, what, body=None):
        return self._call("POST", f"fights/{self.name}/{what}", self.tokens["gm"], json=body).json()

    def lines(self):
        log = self._call("GET", f"fights/{self.name}/log", self.tokens["gm"])
        return log.content.splitlines(keepends=True)

    def declared(self, page, actor):
        """What a combatant has declared, once its page has been hidden and has opened its seal."""
        page.evaluate(HIDE)
        return eventually(lambda: self.view()["declarations"].get(actor), f"{actor}'s declaration")

    def events(self, kind):
        return [each["event"] for each in self.view()["events"] if each["event"]["type"] == kind]


def desk(page):
    return page.locator(".desk")


def press(page, name):
    """Press a form's button, and wait until the server has taken it and the form has gone."""
    button = desk(page).get_by_role("button", name=name, exact=True).element_handle()
    button.click()
    page.wait_for_function("button => !button.isConnected", arg=button)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return Path(started.value.path())


def choice(within, label):
    """The box or button whose own name this is, whatever its line of help says."""
    return within.locator(f".choice:visible:has(b > bdi:text-is('{label}')) input")


def pick(page, label):
    choice(desk(page), label).check()


def fill_in(within, **fields):
    """Each by the first words of its label."""
    for label, value in fields.items():
        name = label.replace("_", " ")
        field = within.locator(
            f".labelled:visible:has(> span:text-matches('^{name}', 'i')) > :last-child"
        ).first
        if field.evaluate("node => node.tagName") == "SELECT":
            field.select_option(label=value)
        else:
            field.fill(str(value))


def turn_to(page, panel):
    page.locator(".tabs").get_by_role("button", name=panel).click()


def begin_act(page, act, **fields):
    turn_to(page, "Step in")
    fill_in(desk(page), act=act, **fields)
    return desk(page).locator("form").get_by_role("button", name="Step in")


def step_in(page, act, **fields):
    begin_act(page, act, **fields).click()
    expect(desk(page).locator(".submit .notice:visible")).to_have_text(f"Logged: {act.lower()}.")


def answering(page, *, accept):
    """Answers the next question that the page asks. The list that it gives then holds its words."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept(dialog.default_value) if accept else dialog.dismiss()

    page.once("dialog", answer)
    return asked


def point_of(page, x, y):
    """The middle of a square of the map, on the screen."""
    floor = page.locator(".terrain rect.floor")
    page.locator(".ground").scroll_into_view_if_needed()
    box, rows = floor.bounding_box(), int(floor.get_attribute("height"))
    side = box["height"] / rows
    return box["x"] + (x + 0.5) * side, box["y"] + (rows - y - 0.5) * side


def marked(page, kind):
    """How many squares the ground shades as a reach or an area."""
    return page.locator(f".marks-layer .{kind}").get_attribute("d").count("M")
