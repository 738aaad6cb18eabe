"""Who is asking, and whether they have asked too much."""

import hmac
import re
from collections.abc import Hashable
from hashlib import sha256
from ipaddress import IPv6Network, ip_address
from typing import Literal

from starlette.requests import Request
from starlette.types import Scope

from affray.events.errors import BadInput, Refused
from affray.hosting import GM, SPECTATOR, Host, Who
from affray.hosting.host import presumed_bearer
from affray.server.limits import Throttle

# Whose token a route takes: nobody's, any of the fight's, its GM's or the operator's, or only that.
Needs = Literal["nobody", "viewer", "manager", "operator"]

MIN_TOKEN = 16
_TOKEN = re.compile(f"[!-~]{{{MIN_TOKEN},500}}")


def check_operator_token(token: str) -> str:
    if not isinstance(token, str) or not _TOKEN.fullmatch(token):
        raise BadInput(
            f"the operator's token must be {MIN_TOKEN} to 500 characters of ASCII, without spaces"
        )
    return token


class Access:
    """Checks tokens and rates. A valid token has its own rate, and any other uses its address's.

    So players behind one address do not slow each other, and a flood of guesses shuts none out.
    """

    def __init__(self, host: Host, operator_token: str | None, rate: float) -> None:
        self._host = host
        self._operator = None
        if operator_token is not None:
            self._operator = _hashed(check_operator_token(operator_token))
        self._tokens = Throttle(rate)
        self._addresses = Throttle(rate)

    async def admit(
        self, request: Request, token: str, needs: Needs, cost: int, *, changes: bool
    ) -> Who:
        """Who is calling: the operator counts as the GM, and one with no token as a spectator."""
        if needs == "nobody":
            if cost:
                self._addresses.charge(_address(request), cost)
            return SPECTATOR
        client = _hashed(token)
        if needs != "viewer" and self._is_operator(client):
            return GM
        known = client in self._tokens
        if known:
            self._tokens.charge(client, cost)
        else:
            self._addresses.check(_address(request))
        try:
            presumed = changes and presumed_bearer(
                self._host.aio, request.path_params["fight"], token
            )
            who = presumed or await self._identify(request, needs, token)
        except Refused:
            if not known:
                self._addresses.charge(_address(request), cost)
            raise
        if not known:
            self._tokens.charge(client, cost)
        if needs == "manager" and who is not GM:
            raise Refused("gm_only", "this needs the GM's token, or the operator's")
        return who

    async def confirm(self, fight: str, token: str, *, cached: bool = True) -> None:
        """Check the token again: `cached` will do if the host has just read the fight.

        `admit` trusts memory, which does not know that another server has replaced a token.
        """
        if not self.is_operator(token):
            await self._host.aio.identify(fight, token, cached=cached)

    def is_operator(self, token: str) -> bool:
        return self._is_operator(_hashed(token))

    def _is_operator(self, client: bytes) -> bool:
        return self._operator is not None and hmac.compare_digest(client, self._operator)

    async def _identify(self, request: Request, needs: Needs, token: str) -> Who:
        if needs == "operator" and not self._operator:
            raise Refused("no_operator", "this server's own program creates and manages its fights")
        if not token:
            raise Refused("bad_token", "give a token in the header `Authorization: Bearer TOKEN`")
        if needs == "operator":
            raise Refused("bad_token", "this is not the operator's token")
        return await self._host.aio.identify(request.path_params["fight"], token, cached=True)


def bearer(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, token = str(value, "latin-1").partition(" ")
            return token.strip() if scheme.lower() == "bearer" else ""
    return ""


def _hashed(token: str) -> bytes:
    return sha256(token.encode()).digest()


def _address(request: Request) -> Hashable:
    name = request.client.host if request.client else ""
    if ":" not in name:
        return name
    try:
        address = ip_address(name)
    except ValueError:
        return name
    # One subscriber to IPv6 has a whole /64.
    mapped = getattr(address, "ipv4_mapped", None)
    return str(mapped) if mapped else IPv6Network((int(address), 64), strict=False)
