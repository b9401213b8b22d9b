"""The errors that reach a user as one message, each with its exit status."""

from collections.abc import Iterable
from difflib import get_close_matches


class AirproofError(Exception):
    """An analysis broke or a check failed."""

    exit_status = 1


class InputError(AirproofError, ValueError):
    """Bad input. The message names the cause and the remedy."""

    exit_status = 2


class NotRunError(InputError):
    """The data cannot support an analysis. A full run lists it as not run, with this reason."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that does not exist: the nearest one, or else the choices."""
    choices = [str(choice) for choice in known]
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(str(name).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    shown = ", ".join(map(repr, choices[:20]))
    return f"Choose from: {shown}{', ...' if len(choices) > 20 else ''}."
