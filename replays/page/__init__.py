"""The replay page: a log as one HTML file that works offline."""

from affray.replays.page.assembly import PARTS, page_chunks, replay_page

__all__ = ["PARTS", "page_chunks", "replay_page"]
