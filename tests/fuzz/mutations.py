"""Changes that keep an input's shape, so that it gets past the first check and reaches the rest."""

import copy
import json
import re

from affray.events import limits

_LIMITS = sorted({value for name, value in vars(limits).items() if name.startswith("MAX_")})
NUMBERS = [0, -1, 1, 2, 3, 20, 21, 2**31, 2**53 - 1, 2**53, 2**64, 10**30, 10**400]
NUMBERS += [near for limit in _LIMITS for near in (limit, limit + 1, -limit)]
WORDS = [
    *("", " ", "\0", "\n", "\x1b[2J", "\ud800", "\u2028", "\ufeff", "²", "٣", "½", "İ", "ß", "😀"),
    *("{0}", "%s", "[/]", "</script>", "'", '"', "\\", "a.b", "-", "#1", "=", ",", "(", ")"),
    *("0", "-1", "1.5", "1e9", "nan", "d0", "0d6", "d1", "100d10000", "1d6-9", "9" * 5000),
    *("x" * limits.MAX_NAME, "x" * limits.MAX_TEXT, "ﷺ" * limits.MAX_NAME),
]
OTHERS = [None, True, False, 0.5, 1.0, 1e308, float("inf"), float("nan"), [], {}, [[]], [None]]

_TOKEN = re.compile(r"(\w+|\W)")


class Words:
    """Swaps, adds and repeats the words and lines of a text, with those of the seeds."""

    def __init__(self, seeds):
        texts = [seed.decode(errors="replace") for seed in seeds]
        self.lines = [line for text in texts for line in text.splitlines(keepends=True)]
        self.words = sorted({word for text in texts for word in _TOKEN.findall(text)})

    def mutate(self, data, rng):
        text = data.decode(errors="surrogateescape")
        if rng.random() < 0.3:
            parts, new = text.splitlines(keepends=True), rng.choice(self.lines)
        else:
            parts = _TOKEN.findall(text)
            new = str(rng.choice(rng.choice([self.words, self.words, WORDS, NUMBERS])))
        at = rng.randint(0, len(parts))
        repeated = parts[at : at + rng.randint(1, 3)] * rng.choice([2, 2, 40, 2000])
        parts[at : at + 1] = rng.choice(
            [[new], [new], [new, " ", *parts[at : at + 1]], [], repeated]
        )
        return "".join(parts).encode(errors="surrogatepass")


class Values:
    """Changes one place in a JSON document, mostly to what the seeds hold under the same key."""

    def __init__(self, seeds):
        self.under, self.beside = {}, {}
        for seed in seeds:
            for holder, at, name in _places(json.loads(seed)):
                self.under.setdefault(name, []).append(holder[at])
                self.beside.setdefault(_kind(holder, name), {})[name] = None
        self.names = list(self.under)

    def mutate(self, data, rng):
        document = json.loads(data)
        if not (places := list(_places(document))):
            return data
        # By name first, or the commonest fields would take all the attention.
        name = rng.choice(sorted({name for _, _, name in places}))
        holder, at, _ = rng.choice([place for place in places if place[2] == name])
        move = rng.random()
        if move < 0.1:
            del holder[at]
        elif move > 0.35:
            holder[at] = self._value(holder[at], name, places, rng)
        elif isinstance(holder, list):
            item = rng.choice([*holder, *rng.choices(self.under.get(name, holder), k=len(holder))])
            holder.insert(at, item)
        elif move < 0.15:
            key = str(self._value(at, name, places, rng))
            holder[key] = holder.pop(at)
        else:
            key = rng.choice(list(self.beside.get(_kind(holder, name), self.names)))
            holder[key] = copy.deepcopy(rng.choice(self.under[key]))
        return json.dumps(document).encode()

    def _value(self, old, name, places, rng):
        alike = [holder[at] for holder, at, _ in places if type(holder[at]) is type(old)]
        usual = self.under.get(name, OTHERS)
        odd = {int: NUMBERS, str: WORDS}.get(type(old), [type(old)() if old else old])
        anything = rng.choice([NUMBERS, WORDS, OTHERS, OTHERS, self.under[rng.choice(self.names)]])
        return copy.deepcopy(
            rng.choice(rng.choice([alike or odd, usual, usual, odd, odd, anything]))
        )


def _kind(holder, name):
    """What tells one sort of table from another: its tag, or else the key in hand."""
    if isinstance(holder, list):
        return None
    return str(holder.get("type") or holder.get("op") or min(holder, default=name))


def _places(value, name=""):
    """Each value within, as its holder, its key or index, and the name that it goes by."""
    if isinstance(value, dict | list):
        for at in value if isinstance(value, dict) else range(len(value)):
            inner = at if isinstance(at, str) else f"{name}[]"
            yield value, at, inner
            yield from _places(value[at], inner)
