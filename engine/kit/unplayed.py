"""Finding an author's own helper that is called without its `yield from`.

Python gives no warning for a generator that is never started, so this reads the bytecode.
"""

from collections.abc import Iterator, Mapping, Sequence
from dis import Instruction, get_instructions
from functools import cache
from inspect import CO_GENERATOR, getattr_static, getclosurevars
from types import CodeType, FunctionType, ModuleType

# What throws a value away or tests it. Anything else that is done to a generator fails by itself.
_MISUSES = ("POP_TOP", "TO_BOOL", "UNARY_NOT", "POP_JUMP", "JUMP_IF", "COMPARE_OP")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


@cache
def unplayed_helper(ruleset: type) -> tuple[str, str] | None:
    """The names of a function, and of the generator that it calls and does not play."""
    packages = {_package(kind) for kind in ruleset.__mro__} - {"affray", "builtins", "msgspec"}
    waiting: list[tuple[object, type]] = [(ruleset, ruleset)]
    seen = set()
    while waiting:
        one, owner = waiting.pop()
        one = getattr(one, "__func__", one) if isinstance(one, staticmethod | classmethod) else one
        if (id(one), owner) in seen or _package(one) not in packages:
            continue
        seen.add((id(one), owner))
        if isinstance(one, type):
            waiting += [(member, one) for kind in one.__mro__ for member in vars(kind).values()]
        elif isinstance(one, FunctionType):
            names = {**one.__globals__, **getclosurevars(one).nonlocals, "self": owner}
            for code, called, is_played in _calls(one.__code__, names):
                helper = getattr(getattr(called, "__func__", called), "__code__", called)
                if (
                    isinstance(helper, CodeType)
                    and helper.co_flags & CO_GENERATOR
                    and not is_played
                ):
                    return code.co_name, helper.co_name
                waiting.append((called, object))
    return None


def _package(one: object) -> str:
    is_code = isinstance(one, type | FunctionType)
    return str(one.__module__).partition(".")[0] if is_code else ""


def _calls(code: CodeType, names: Mapping[str, object]) -> Iterator[tuple[CodeType, object, bool]]:
    """Each thing that `code` or its inner functions name, and whether its result may be played."""
    inner = {one.co_name: one for one in code.co_consts if isinstance(one, CodeType)}
    own = dict.fromkeys({*code.co_varnames, *code.co_cellvars} - {"self"})
    names = {**names, **own, **inner}
    steps = [one for one in get_instructions(code) if one.opname != "EXTENDED_ARG"]
    for name in code.co_names + code.co_freevars:
        yield code, names.get(name), True
    for index, step in enumerate(steps):
        if step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
            yield code, _called(steps[:index], step, names), _is_played(steps, index)
    for one in inner.values():
        yield from _calls(one, names)


def _called(
    before: Sequence[Instruction], call: Instruction, names: Mapping[str, object]
) -> object:
    """What a call calls: the dotted name whose source starts where the call's does."""
    path = [
        step.argval
        for step in before
        if step.positions and call.positions and step.positions[::2] == call.positions[::2]
        if step.opname.startswith("LOAD_") and step.opname not in _CONSTANTS
    ]
    found = names.get(path[0]) if path else None
    for name in path[1:]:
        is_known = isinstance(found, type | ModuleType) and isinstance(name, str)
        found = getattr_static(found, name, None) if is_known else None
    return found


def _is_played(steps: Sequence[Instruction], index: int) -> bool:
    """Whether the result of the call at `index` is used for more than to drop or test it."""
    then = steps[index + 1]
    if then.opname != "STORE_FAST":
        return not _is_misused(steps[index + 1 :])
    return any(
        isinstance(step.argval, tuple) or not _is_misused(steps[place + 1 :])
        for place, step in enumerate(steps)
        if "LOAD_FAST" in step.opname
        and then.argval in (step.argval if isinstance(step.argval, tuple) else (step.argval,))
    )


def _is_misused(following: Sequence[Instruction]) -> bool:
    if following[0].opname in _CONSTANTS:
        return following[1].opname == "COMPARE_OP"
    return following[0].opname.startswith(_MISUSES)
