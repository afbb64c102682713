"""Names and labels as people type them: which are missing, and which are the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

_SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#N/D")
_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
MISSING_LABELS = frozenset(
    ("NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "n.d.", "N.D.", "?")
).union(_SHEET_ERRORS, _DASHES)
# Among numbers, in any letter case. Among labels, "None" or "Nd" may be a class.
MISSING_NUMBERS = frozenset(mark.casefold() for mark in MISSING_LABELS).union(
    ("", ".", "none", "missing", "nd", "n.d", "n/d", "bdl", "<lod", "<loq", "< lod", "< loq")
)

_MANY_IDS = 1000
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]\d+)?", re.ASCII)


def tidy(text: str) -> str:
    """Without stray spaces and invisible characters, and with accents in one form."""
    if text.isascii() and text.isalnum():
        return text
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def as_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def label_of(cell: str) -> str:
    """
    >>> label_of(" Val  Susa "), label_of("2.0"), label_of("007")
    ('Val Susa', '2', '007')
    """
    text = tidy(cell)
    number = None if text.isdigit() else as_number(text)
    whole = number is not None and number.is_integer() and abs(number) < 1e15
    return f"{number:.0f}" if whole and not text.startswith("+") else text


def key_of(name: str) -> str:
    """The same for all spellings of a name.

    >>> key_of("Leaf length:") == key_of("leaf_length"), key_of("798,892") == key_of("798.8920")
    (True, True)
    """
    text = unicodedata.normalize("NFKC", tidy(name))
    number = as_number(text)
    if number is not None and abs(number) < 1e15:
        return repr(number)
    return re.sub(r"(?<!\d)[ _]|[ _](?!\d)", "", text.casefold()).rstrip(".:") or text


def missing_labels(labels: Iterable[str], stated: Sequence[str] | None) -> frozenset[str]:
    """The marks of a missing label. Beside `+`, a dash is a label."""
    if stated is not None:
        return frozenset(("", *map(label_of, stated)))
    marks = MISSING_LABELS | {""}
    return marks.difference(_DASHES) if "+" in labels else marks


def in_order(labels: Iterable[str]) -> list[str]:
    """
    >>> in_order(["b", "10", "9", "a"])
    ['9', '10', 'a', 'b']
    """

    def place(label: str) -> tuple[bool, float, str]:
        number = as_number(label)
        return number is None, number or 0.0, label

    return sorted(labels, key=place)


def respellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Labels that are another way to type a commoner one, each with that one.

    >>> respellings({"Cuneo": 40, "cuneo": 30, "hid": 90, "hId": 90})
    {'cuneo': 'Cuneo'}
    """
    if len(counts) > _MANY_IDS and max(counts.values()) == 1:
        return {}
    alike = defaultdict(list)
    for label in counts:
        alike[key_of(label)].append(label)
    found = {}
    for spellings in alike.values():
        usual, *others = sorted(spellings, key=lambda label: (-counts[label], label))
        for other in others:
            rare = counts[other] <= min(counts[usual] / 3, max(2, counts[usual] / 20))
            if _same_label(usual, other, rare):
                found[other] = usual
    return found


def _same_label(usual: str, other: str, rare: bool) -> bool:
    if as_number(usual) is not None:
        return usual.replace(",", ".") == other.replace(",", ".")  # plant 1.10 is not plant 1.1
    letters = [re.sub(r"[\W\d_]", "", unicodedata.normalize("NFKC", s)) for s in (usual, other)]
    if letters[0] == letters[1]:
        return True
    if re.fullmatch(r"(.)\1", letters[0], re.IGNORECASE):
        return False  # the genotypes AA, Aa and aa
    ordinary = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in (usual, other))
    return rare or (ordinary and len(letters[0]) >= 3)
