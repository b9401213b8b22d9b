"""`airproof compare`: what moved between two result folders."""

from pathlib import Path


def compare(old: Path, new: Path, /) -> None:
    """Show what moved between two result folders, and whether by more than its interval.

    Parameters
    ----------
    old
        The earlier folder, or its results.json.
    new
        The later one.
    """
    from airproof.studies.comparing import compare_results

    print(*compare_results(old, new).lines(), sep="\n")
