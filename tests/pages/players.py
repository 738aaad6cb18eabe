"""People at the play page."""

from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.server.running import OPERATOR


class Hosted:
    """A fight made over HTTP, and the links to it."""

    def __init__(self, server, scenario, **terms):
        self.url = server.url
        made = self._call("POST", "fights", OPERATOR, json={"scenario": scenario, **terms})
        self.tokens = made.json()
        self.name = self.tokens["fight"]

    def _call(self, method, path, token, **more):
        headers = {"Authorization": f"Bearer {token}"}
        response = httpx.request(method, self.url + path, headers=headers, trust_env=False, **more)
        assert response.is_success, response.text
        return response

    def link(self, who):
        token = self.tokens["seats"].get(who) or self.tokens[who]
        return f"{self.url}#fight={self.name}&token={token}"

    def view(self):
        return self._call("GET", f"fights/{self.name}", self.tokens["gm"]).json()

    def lines(self):
        log = self._call("GET", f"fights/{self.name}/log", self.tokens["gm"])
        return log.content.splitlines(keepends=True)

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


def pick(page, label):
    desk(page).get_by_label(label).check()


def step_in(page, act, **fields):
    page.get_by_role("button", name="Step in").first.click()
    desk(page).get_by_role("combobox", name="Act", exact=True).select_option(act)
    for label, value in fields.items():
        name = label.replace("_", " ")
        field = desk(page).locator(
            f".labelled:visible:has(> span:text-matches('^{name}', 'i')) > :last-child"
        )
        if field.first.evaluate("node => node.tagName") == "SELECT":
            field.first.select_option(value)
        else:
            field.first.fill(str(value))
    desk(page).locator("form").get_by_role("button", name="Step in").click()
    expect(desk(page).locator(".notice:visible")).to_have_text(f"Logged: {act.lower()}.")
