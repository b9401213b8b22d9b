"""The `airproof` command. Each command imports its heavy libraries only when it runs."""

import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError

from airproof.runtime.errors import AirproofError

COMMANDS = {
    "run": "Run a study and write its report.",
    "score": "Score, compare and calibrate predictions that were made elsewhere.",
    "causal": "Test causes against effects by cross mapping.",
    "audit": "Test a paper's numbers against each other.",
    "compare": "Say what moved between two result folders.",
    "inspect": "Show what was read from data files, and what was dropped.",
    "init": "Write a study file to start from.",
    "setup": "Install R, Java and the default data.",
    "cache": "Show or clear the cached results.",
}


def build_app() -> App:
    app = App(name="airproof", help="Validate air-quality models.", version=lambda: version("airproof"))
    app.suppress_keyboard_interrupt = False
    for name, summary in COMMANDS.items():
        app.command(f"airproof.cli.{name}:{name}", name=name, help=summary)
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
    except (OSError, MemoryError) as error:  # such as a full disk, wherever it strikes
        print(f"airproof: {error or 'Out of memory'}. Put that right and run the command again.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("airproof: Interrupted. The same command resumes from the fits that were finished.", file=sys.stderr)
        return 130
    return int(status or 0)
