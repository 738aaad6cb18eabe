"""Fights as PettingZoo environments, for training agents."""

from affray.events.errors import import_extra

import_extra("pettingzoo", "pettingzoo")  # for its message, before the import below can fail

from affray.pettingzoo.env import FightEnv, parallel_env  # noqa: E402

__all__ = ["FightEnv", "parallel_env"]
