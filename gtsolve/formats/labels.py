"""Labels on their way into a file and out of it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from gtsolve.errors import InputError

_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


def restored(texts: Sequence[str]) -> Sequence[Hashable]:
    """The labels as read, except that 0 to n - 1, the default ones, become numbers again."""
    if "0" not in texts:
        return texts
    numbers = list(map(str, range(len(texts))))
    if texts == numbers:
        return range(len(texts))
    return list(map(int, texts)) if set(texts) == set(numbers) else texts


def spelled(labels: Iterable[object], name: str) -> list[str]:
    """The labels as the text that a reader will find, which must still tell them apart."""
    texts = [unicodedata.normalize("NFC", str(label)).strip() for label in labels]
    for text, times in Counter(texts).items():
        if times > 1:
            raise InputError(f"Two of the {name} would both be written as {text!r}.")
        if not text or _UNWRITABLE.search(text):
            raise InputError(
                f"One of the {name} is called {text!r}, but a label in a file cannot be blank "
                "or hold control characters."
            )
    return texts


def spelled_actions(players: Sequence[str], actions: Sequence[Sequence[object]]) -> list[list[str]]:
    return [spelled(labels, f"actions of {player}") for player, labels in zip(players, actions)]


def one_line(title: str) -> str:
    return " ".join(_UNWRITABLE.sub(" ", title).split())


def look_alikes(texts: Iterable[str]) -> tuple[str, str] | None:
    """Two labels that differ only as a slip would: in case, width, spaces or a full stop."""
    seen: dict[str, str] = {}
    for text in texts:
        key = "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        if seen.setdefault(key, text) != text:
            return seen[key], text
    return None
