"""A person's name as a folder's, and in its two parts."""

import re
import unicodedata
from typing import Any


def names_of(person: Any) -> dict[str, Any]:
    """The fields of a student or an identity that hold the name."""
    return {field: getattr(person, field) for field in ("name", "first_name", "last_name")}


def folder_name(text: str) -> str:
    """Letters of any alphabet stay. Anything that a shell, a glob or a page would read goes."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "._@" else "-" for c in text[:60])
    return re.sub("-+", "-", "".join(kept)).strip("-.") or "student"


def split_name(name: str) -> tuple[str, str]:
    """The first and last names in "Ito, Ana" or "Ana Ito"."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.strip().rpartition(" ")
    return first.strip(), last.strip()
