"""A fight in a table's words."""

from affray.replays.story.sentences import ending, sentence

__all__ = ["ending", "sentence"]
