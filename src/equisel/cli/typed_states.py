"""States as people type them."""

import re
from typing import Any

import equisel as es
from equisel.errors import InputError
from equisel.formatting import format_some, plural


def parse_state(text: str, states: "es.StateSpace") -> Any:
    """A state as it is printed or typed: ``(S, H)``, ``S,H``, ``0110``. ``random`` is None."""
    from equisel.games.space import GameSpace
    from equisel.markov.zero_noise.reading import read_space

    states = read_space(states)
    if text in states:
        return text
    if text.strip().lower() == "random":
        return None
    if not isinstance(states, GameSpace):
        if text.isdecimal() and int(text) in states:
            return int(text)
        typed = _squeezed(text)
        spelled = [state for state in states if _squeezed(states.format(state)) == typed]
        return spelled[0] if spelled else states[states.index(text)]

    plain = re.sub(r"[][()]", "", text) if states.is_lumped else text
    words = _entries(plain.strip(), len(states.shape))
    if len(words) != len(states.shape):
        entries = plural(len(states.shape), "entry", "entries")
        raise InputError(f"a state of this game has {entries}, and {text!r} has {len(words)}")
    if states.is_lumped:
        counts = states.arrange([int(word) if word.isdecimal() else word for word in words])
        return states.decode([states.encode(counts)])[0]
    state = []
    for player, (word, labels) in enumerate(zip(words, states.labels, strict=True)):
        named = {_squeezed(labels.format(label)): label for label in labels}
        if word not in labels and _squeezed(word) not in named:
            known = format_some(map(labels.format, labels[:8]), labels.size)
            raise InputError(f"player {player} has no action {word!r}, only {known}")
        state.append(word if word in labels else named[_squeezed(word)])
    return tuple(state)


def _squeezed(text: str) -> str:
    return text.replace(" ", "").removeprefix("(").removesuffix(")").removesuffix(",")


def _entries(text: str, count: int) -> list[str]:
    """Between commas, between spaces, or one for each character. Brackets around all are spare."""
    if len(_between_commas(text)) == 1 and text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1].strip()
    if count == 1:
        return [text]
    if len(words := _between_commas(text)) > 1:
        return words
    return list(text) if len(text) == count and " " not in text else text.split()


def _between_commas(text: str) -> list[str]:
    """A comma inside brackets belongs to its entry, such as the cell ``(0, 1)``."""
    words = [""]
    depth = 0
    for character in text:
        depth = max(0, depth + (character in "([") - (character in ")]"))
        if character == "," and depth == 0:
            words.append("")
        else:
            words[-1] += character
    return [word.strip() for word in words]
