"""The limit on how deep tables and lists may nest, so that no reader overflows the stack."""

from affray.events.errors import BadInput
from affray.events.limits import MAX_NESTING


def too_deep(place: str = "") -> BadInput:
    return BadInput(f"tables and lists nest more than {MAX_NESTING} deep; flatten them", place)


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return
        level = [item for one in holders for item in (one.values() if type(one) is dict else one)]
    raise too_deep()
