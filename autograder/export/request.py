"""What an export is asked for."""

from pathlib import Path
from typing import NamedTuple


class Request(NamedTuple):
    """What the instructor asked for. The fields are the options of `descent export`."""

    gradebook: Path | None = None
    column: str | None = None
    out_of: float | None = None
    totals: bool = False
    autograded_only: bool = False
    output: Path | None = None
    anyway: bool = False
    own_columns_only: bool = False
    """Whether to leave other grades out, so that importing an old file resets none of them."""
