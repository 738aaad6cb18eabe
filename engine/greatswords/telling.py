"""`greatswords` in words."""

from affray.engine.teller import Teller

TITLES: dict[str, str] = {}
TELLER = Teller()
