"""`descent study`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from autograder.lab import FIRST_LESSON, open_lab
from autograder.places import DEFAULT_WORKSPACE, MATERIALS, nearest_workspace


def study(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]", help="Where to work. By default the nearest workspace, or ./workspace."
        ),
    ] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    lessons_only: Annotated[
        bool,
        typer.Option("--lessons-only", help="For a hub, where students fetch the assignments."),
    ] = False,
    merge: Annotated[
        bool,
        typer.Option("--merge", help="Move your answers into an assignment's newer version."),
    ] = False,
) -> None:
    """Copy the lessons and assignments into your own folder, and open JupyterLab there.

    Run it again at any time. It never overwrites your work.
    """
    from autograder.workspace import is_assignment, lay_out

    workspace = (folder or nearest_workspace() or Path(DEFAULT_WORKSPACE)).absolute()
    changes = lay_out(MATERIALS, workspace, lessons_only, merge)

    typer.echo(f"Your workspace is {workspace}")
    if len(changes.added) > 3:
        typer.echo(f"Added {len(changes.added)} files.")
    else:
        for name in changes.added:
            typer.echo(f"Added {name}")
    for name in changes.refreshed:
        typer.echo(f"Refreshed {name}")
    for name in changes.kept:
        newer = " (there is a newer version)" if name in changes.outdated else ""
        typer.echo(f"Kept your {name}{newer}")
    for name in changes.migrated:
        typer.echo(f"Updated the import lines in {name}")
    for name, earlier in changes.merged.items():
        typer.echo(f"Moved your answers into the newer {name}. Your old copy is {earlier}")
    if any(map(is_assignment, changes.outdated)):
        typer.echo("To move your answers into a newer assignment, close it and add --merge.")
    if not all(map(is_assignment, changes.outdated)):
        typer.echo("To get a newer version, move your copy elsewhere and run this again.")
    if not (changes.added or changes.refreshed or changes.outdated or changes.merged):
        typer.echo("Everything is up to date.")

    if launch and not find_spec("jupyterlab"):
        typer.echo(f"Open {FIRST_LESSON} in your Jupyter or VS Code.")
        typer.echo("After `pip install jupyterlab`, this command opens it for you.")
    elif launch:
        typer.echo("Opening JupyterLab. To stop it, press Ctrl+C here twice.")
        open_lab(workspace)
