"""A player's own client, which protects a seat of a hosted fight. It needs the extra `client`."""

from affray.client.client import Client
from affray.client.connection import Unreachable
from affray.client.witness import Departure

__all__ = ["Client", "Departure", "Unreachable"]
