"""What the reader of a replay sees."""


def present(page):
    return int(page.locator(".story [aria-current]").get_attribute("data-line"))


def told(page, kind=""):
    """The numbers of the story's lines, or of those that also match a selector."""
    return page.locator(f".story a{kind}").evaluate_all("all => all.map(a => +a.dataset.line)")
