"""The `airproof` command. Each command imports its heavy libraries only when it runs."""

import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError

from airproof.runtime.errors import AirproofError

COMMANDS = ("run", "score", "causal", "inspect", "init", "setup")


def build_app() -> App:
    app = App(name="airproof", help="Validate air-quality models.", version=lambda: version("airproof"))
    for name in COMMANDS:
        app.command(f"airproof.cli.{name}:{name}", name=name)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 0 done, 1 a check failed, 2 bad input."""
    try:
        status = build_app()(arguments, exit_on_error=False, result_action="return_value")
    except CycloptsError:
        return 2
    except AirproofError as error:
        print(f"airproof: {error}", file=sys.stderr)
        return error.exit_status
    return int(status or 0)
