"""What a row says beyond the figures that are read, in the row's own words."""

from collections.abc import Iterator

from affray.bestiary import columns
from affray.bestiary.phrases import Blow, Choice
from affray.bestiary.rows import Row, is_blank
from affray.bestiary.words import same, stem, words_of

_LONGEST = 200
_LONGEST_NOTE = 60  # of a longer one, its heading is enough
_READ_ONCE = ("morale", "saves")


def unread(row: Row) -> Iterator[str]:
    """The cells that bear on a fight and give no figure."""
    seen = set()
    for heading, text in row.extras:
        kind = columns.kind(heading)
        first = kind not in seen
        seen.add(kind)
        if is_blank(text) or kind in ("thac0", "xp", "no_part_in_a_fight"):
            continue
        if kind == "prose":
            yield from ["its description"] * first
        elif not (first and kind in _READ_ONCE):
            told = " ".join(
                (text if kind == "special" or not heading else f"{heading}: {text}").split()
            )
            if kind != "special" and heading and len(text) > _LONGEST_NOTE:
                told = " ".join(heading.split())
            yield told if len(told) <= _LONGEST else told[: _LONGEST - 1] + "…"


def left_out(attacks: list[Choice], damages: list[Choice], blows: list[Blow]) -> list[str]:
    """What the attacks have beyond the blows that count."""
    used = {phrase.text for blow in blows for phrase in (blow.attack, blow.damage)}
    names = {stem(word) for blow in blows for word in blow.attack.words}
    told: set[str] = set()
    texts = []
    for choice in damages + attacks:
        rivals = []
        for phrase in choice:
            # `1 gaze` adds nothing to `petrifying gaze`, nor `1 horn` to `1 horn/head butt`.
            repeats = damages and choice in attacks and told & set(map(stem, phrase.words)) - names
            if phrase.text in used:
                texts += [remark for remark in phrase.remarks if not _only_names(remark, names)]
            elif not (repeats or phrase.alias or phrase.text in ("each", "all")):
                rivals.append(phrase.text)
            texts += [_without_name(effect, names) for effect in phrase.effects]
        texts.append(" or ".join(rivals))
        told.update(stem(word) for text in texts for word in words_of(text))
    return list(dict.fromkeys(filter(None, texts)))


def _only_names(remark: str, names: set[str]) -> bool:
    """As in `horns (goat)`, where the attack is `1 goat horns`."""
    return not any(map(str.isdecimal, remark)) and set(map(stem, words_of(remark))) <= names


def _without_name(effect: str, names: set[str]) -> str:
    """In `1d4 + poison sting` only the poison is left out."""
    return " ".join(word for word in effect.split() if not any(same(word, name) for name in names))
