"""Errors as HTTP: a status, and a body with the code that programs rely on."""

import logging
from typing import get_args

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from affray.events.errors import AffrayError, Refused
from affray.hosting.answers import Problem
from affray.scenarios.expectations import Refusal

REFUSED_BY_THE_RULES = 422
CODES = {
    400: ("bad_input", "malformed", "unknown_seat"),
    401: ("bad_token",),
    403: ("gm_only", "hidden", "not_yours", "no_operator"),
    404: ("not_found", "unknown_fight"),
    405: ("wrong_method",),
    409: (
        *("already_carried", "conflict", "fight_over", "final", "id_reused", "no_receipt"),
        *("not_asked", "not_ended", "not_final", "read_only", "rules_changed", "stale"),
        "too_many_declarations",
    ),
    413: ("too_large",),
    429: ("too_fast",),
    500: ("internal", "unsound_log"),
    501: ("missing_extra", "unsupported"),
    503: ("busy", "store_unavailable"),
}
_STATUS = {code: status for status, codes in CODES.items() for code in codes}
# `Refusal` lacks the last three, which no script can meet.
ALL_CODES = tuple(sorted({*_STATUS, *get_args(Refusal), "bad_seal", "bad_signature", "unsigned"}))

# The errors' own words name paths and hosts, and could quote a hidden line: they go to the log.
_PUBLIC = {
    "internal": "the server failed; its log says how",
    "store_unavailable": "the store failed; try again, and give a command the same id",
    "unsound_log": "this fight's stored log is damaged; the server's log says where",
}

logger = logging.getLogger("affray.server")


class TooFast(Refused):
    def __init__(self, retry_after: int) -> None:
        super().__init__("too_fast", f"too many requests; try again in {retry_after} s")
        self.retry_after = retry_after


def error_body(code: str, message: str) -> bytes:
    return msgspec.json.encode(Problem(code, message))


def public_body(error: AffrayError) -> bytes:
    """What a client is told of an error. The operator is told the rest."""
    if error.code in _PUBLIC:
        logger.error("%s", error)
    return error_body(error.code, _PUBLIC.get(error.code) or str(error))


async def on_error(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    if isinstance(error, AffrayError):
        code, body = error.code, public_body(error)
    elif isinstance(error, HTTPException) and error.status_code == 405:
        headers.update(error.headers or {})
        code = "wrong_method"
        body = error_body(code, f"this path takes {headers.get('Allow', 'GET')}")
    elif isinstance(error, HTTPException):
        code = "not_found"
        body = error_body(code, "there is nothing at this path; openapi.json lists the routes")
    else:  # Starlette raises it again, for the server to log
        code, body = "internal", error_body("internal", _PUBLIC["internal"])
    status = _STATUS.get(code, REFUSED_BY_THE_RULES)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        headers["Retry-After"] = str(error.retry_after if isinstance(error, TooFast) else 1)
    return Response(body, status, headers, "application/json")
