"""Choice points: how one reference stands for a right answer and for every mix of its slips."""

import re
from collections.abc import Iterable
from inspect import CO_VARARGS
from typing import Any


class Pick:
    """Takes the right turn at each choice point, except where it is told to slip.

        step = pick(lr, no_rate=1) * gradient
        if pick.has("returns_inside_the_loop"):
            return w

    Keys that differ only in a final number, `half` and `half_2`, are two forms of one slip.
    """

    def __init__(self, slips: Iterable[str] = ()) -> None:
        self.slips = frozenset(slips)

    def __call__(self, right: Any, /, **slips: Any) -> Any:
        """`right`, or the value of the slip that is being made.

        Python works them all out first, so a costly one may be given as `lambda: value`.
        """
        return right if self.slips.isdisjoint(slips) else self._slipped(slips)

    def has(self, *keys: str) -> bool:
        """Whether one of these slips is being made."""
        return not self.slips.isdisjoint(keys)

    def _slipped(self, slips: dict[str, Any]) -> Any:
        value = slips[min(self.slips & slips.keys())]
        code = getattr(value, "__code__", None)
        takes_nothing = code and not (code.co_argcount or code.co_flags & CO_VARARGS)
        return value() if takes_nothing else value


class NotingPick(Pick):
    """Notes the choice points that one call of a reference passes."""

    def __init__(self, slips: Iterable[str]) -> None:
        super().__init__(slips)
        self.points: dict[tuple[str, ...], None] = {}
        """The slips on offer at each, in the order in which they were first met."""
        self.count = 0

    def __call__(self, right: Any, /, **slips: Any) -> Any:
        self.count += 1
        self.points[tuple(slips)] = None
        return right if self.slips.isdisjoint(slips) else self._slipped(slips)

    def has(self, *keys: str) -> bool:
        for key in keys:
            self.count += 1
            self.points[key,] = None
        return not self.slips.isdisjoint(keys)


def public_name(key: str) -> str:
    """The name that a verdict gives to a slip: `wrong_sign_2` is "wrong-sign"."""
    return re.sub(r"_\d+$", "", key).replace("_", "-")
