"""The replay page: a log as one HTML file that works offline."""

from affray.replays.page.assembly import PARTS, replay_page

__all__ = ["PARTS", "replay_page"]
