"""Gathers the commands. They import the library only when they run, so that help is quick."""

import gc
import sys

import typer

from bisub.cli.demo import demo
from bisub.cli.inspect import inspect
from bisub.cli.place import place
from bisub.cli.sites import sites
from bisub.cli.subset import subset
from bisub.core.errors import InputError

app = typer.Typer(
    help="Which items, of which type, for this budget, and how far from the best possible is that?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(place)
app.command()(inspect)
app.command()(sites)
app.command()(subset)


def main() -> None:
    # Imports make millions of lasting objects. Walking them, now and at exit, frees nothing.
    gc.set_threshold(100_000, 20, 100)
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
