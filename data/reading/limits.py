"""The largest input that is read."""

from airproof.runtime.errors import InputError

LIMITS = {"rows": 50_000_000, "columns": 10_000, "cells": 1_000_000_000, "bytes": 20_000_000_000}


def check_size(name: str, **sizes: int) -> None:
    sizes["cells"] = sizes.get("rows", 0) * sizes.get("columns", 0)
    for what, size in sizes.items():
        if size > LIMITS[what]:
            raise InputError(f"{name} has more than {LIMITS[what]:,} {what}, which is the limit. Split it.")
