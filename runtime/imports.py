"""A user's own function or class, named as `module:callable`."""

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from airproof.runtime.errors import InputError, suggest


def load_callable(reference: str, folder: Path | str | None = None) -> Callable[..., Any]:
    """Look for the module in `folder`, then in the working folder, then among the installed packages."""
    module_name, _, name = reference.partition(":")
    if not name or not module_name or module_name.startswith("."):
        raise InputError(f"{reference!r} is not of the form module:callable, such as 'my_code:build'.")
    module = _import(module_name.removesuffix(".py"), [Path(folder or "."), Path()])
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [known for known in dir(module) if not known.startswith("_")]
        raise InputError(f"The module {module_name!r} has no {name!r}. {suggest(name, public)}") from None
    if not callable(found):
        raise InputError(f"{reference!r} is a {type(found).__name__}. Name a function or a class.")
    return found  # type: ignore[no-any-return]


def _import(name: str, folders: list[Path]) -> ModuleType:
    searched = list(dict.fromkeys(str(folder.resolve()) for folder in folders))
    sys.path[:0] = searched
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            where = " or ".join(searched)
            raise InputError(f"There is no module {name!r}. Put it in {where}, or install it.") from None
        raise InputError(f"Importing {name!r} failed with {type(error).__name__}: {error}") from error
    finally:
        # Moved to the end: worker processes still find the module, and it shadows no later import.
        for folder in searched:
            sys.path.remove(folder)
        sys.path.extend(folder for folder in searched if folder not in sys.path)
