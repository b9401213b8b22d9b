"""`airproof cache`: what is kept of earlier runs."""

from typing import Annotated

from cyclopts import Parameter


def cache(*, clear: Annotated[bool, Parameter(negative=(), show_default=False)] = False) -> None:
    """Show the size of the cache of fits and results, or clear it.

    Parameters
    ----------
    clear
        Delete every cached fit and result. R, Java and the data sets stay.
    """
    from airproof.runtime.store import Store

    store = Store.default()
    if clear:
        store.clear()
    print(f"{store.size() / 1e6:,.0f} MB of at most {store.limit / 1e6:,.0f} MB, in {store.folder}")
