"""The notebook that formgrader shows. Nothing that a student wrote is markup in it."""

import re
import textwrap
from typing import Any

from autograder.limits import OUTPUT_CHARACTERS
from autograder.notebooks.align import AlignedCell
from autograder.notebooks.cells import Cell
from autograder.notebooks.master import Master
from autograder.plain_text import plain
from autograder.sandbox.replies import CellOutcome

# Formgrader passes HTML through, and MathJax has commands that make links and set styles.
MARKUP = re.compile(r"<[^\s\d=]|\]\s*[(\[:]|```|~~~|://|\\[a-zA-Z]+")
PLAIN_TEX = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau
    phi psi omega Delta Lambda Sigma nabla partial infty sum prod int frac tfrac dfrac sqrt cdot
    cdots dots ldots times div pm le leq ge geq ll gg ne neq approx sim propto in to gets top mid
    leftarrow rightarrow Rightarrow implies left right lceil rceil lfloor rfloor lVert rVert hat bar
    tilde log ln exp min max text mathrm mathbf mathbb mathcal quad
"""
HARMLESS = {f"\\{command}" for command in PLAIN_TEX.split()}
ONLY_SHOWN = "# The locked cell above, as it was handed in. This copy was not run.\n"
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PLAIN_NAME = re.compile(r"[\w.-]{1,100}", re.A)
BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


def render(
    master: Master,
    cells: list[AlignedCell],
    outcomes: dict[AlignedCell, CellOutcome],
    notes: list[str],
) -> dict[str, Any]:
    """An nbformat 4.5 notebook, with the grader's notes on top."""
    rendered = [_markdown(_fenced("\n".join(["Notes from grading:", *notes])))] if notes else []
    count = 0
    for item in cells:
        cell = dict(item.slot.json) if item.slot else {"metadata": {}}
        if item.cell and item.cell.kind == "code":
            cell |= {
                "cell_type": "code",
                "source": ONLY_SHOWN * item.is_only_shown + item.source,
                "execution_count": None,
                "outputs": [],
            }
        elif item.cell:
            cell |= _written(item.cell)
            cell["metadata"] = cell["metadata"] | {"as_typed": item.cell.source}
        if outcome := outcomes.get(item):
            count += 1
            cell |= {"execution_count": count, "outputs": _outputs(outcome, count)}
        rendered.append(cell)
    taken = {cell.get("id") for cell in rendered}
    spare = (name for number in range(2 * len(rendered)) if (name := f"cell-{number}") not in taken)
    for cell in rendered:
        cell["id"] = cell.get("id") or next(spare)
    return {"cells": rendered, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}


def _written(cell: Cell) -> dict[str, Any]:
    """Prose and plain mathematics stay as they are. Anything else is fenced.

    The course's own pages, formgrader's among them, draw the cell's `as_typed` instead.
    """
    source = (
        cell.source if HARMLESS.issuperset(MARKUP.findall(cell.source)) else _fenced(cell.source)
    )
    attachments = {
        name if PLAIN_NAME.fullmatch(name) else f"pasted-{number}": {kind: data}
        for number, (name, bundle) in enumerate(cell.attachments.items())
        if isinstance(bundle, dict)
        for kind, data in bundle.items()
        if kind in PICTURES and isinstance(data, str) and BASE64.fullmatch(data)
    }
    source += "".join(f"\n\n![pasted picture](attachment:{name})" for name in attachments)
    return {"cell_type": "markdown", "source": source, "attachments": attachments}


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = [textwrap.fill(line, 100) if len(line) > 100 else line for line in text.split("\n")]
    return "\n".join([fence, *lines, fence])


def _markdown(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _outputs(outcome: CellOutcome, count: int) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = []
    if text := outcome.printed:
        text += "\n... Output truncated ..." * (len(text) >= OUTPUT_CHARACTERS)
        name = "stderr" if outcome.complained else "stdout"
        outputs.append({"output_type": "stream", "name": name, "text": text})
    for png in outcome.figures:
        outputs.append({"output_type": "display_data", "data": {"image/png": png}, "metadata": {}})
    if outcome.failure:
        message = plain(outcome.failure.message)
        outputs.append(_error("CheckFailed", message, message.splitlines()))
    elif error := outcome.error:
        lines = [*(f"--> {line}" for line in error.lines), f"{error.name}: {error.text}"]
        outputs.append(_error(error.name, error.text, lines))
    elif outcome.value is not None:
        data = {"data": {"text/plain": outcome.value}, "metadata": {}}
        outputs.append({"output_type": "execute_result", "execution_count": count} | data)
    return outputs


def _error(name: str, text: str, lines: list[str]) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": lines}
