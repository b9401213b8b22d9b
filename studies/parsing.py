"""TOML into checked settings, with one plain message for whatever is wrong."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from airproof.runtime.errors import InputError, suggest
from airproof.studies.format import FORMAT

Checked = TypeVar("Checked", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8, as TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    if isinstance(version := content.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} has format {version}, and this airproof reads up to {FORMAT}. Upgrade airproof.")
    return content


def checked(kind: type[Checked], content: dict[str, Any], where: object) -> Checked:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        # A mistyped key also leaves the right one missing; the typo is the cause.
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        raise InputError(f"In {where}, {_in_words(first, kind, content)}") from None


def _in_words(error: ErrorDetails, kind: type[BaseModel], content: dict[str, Any]) -> str:
    key, context = _key(error, content), error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return f"there is no key {key!r}. {suggest(str(error['loc'][-1]), _keys_at(kind, error['loc'][:-1]))}"
        case "missing":
            return f"the key {key!r} is missing. Add it."
        case "union_tag_invalid":
            kinds = context["expected_tags"].replace("'", "").split(", ")
            return f"{key} has the unknown kind {context['tag']!r}. Set `kind`. {suggest(context['tag'], kinds)}"
        case "union_tag_not_found":
            return f"{key} has no `kind`. Add it."
        case "value_error":
            return f"{key}{': ' if key else ''}{str(context['error']).rstrip('.')}.".replace("?.", "?")
    return f"{key} is {error['input']!r}. {error['msg']}."


def _key(error: ErrorDetails, content: Any) -> str:
    """The place in the file's own terms: pydantic also lists the branches of unions that it took."""
    parts = []
    for position, part in enumerate(error["loc"], start=1):
        if isinstance(content, dict) and part in content:
            parts.append(f".{part}")
        elif isinstance(content, list) and isinstance(part, int) and part < len(content):
            parts.append(f"[{part + 1}]")
        else:
            parts += [f".{part}"] if error["type"] == "missing" and position == len(error["loc"]) else []
            continue
        content = content[part]
    return "".join(parts).lstrip(".")


def _keys_at(kind: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    candidates = [kind]
    for part in place:
        fields = [one.model_fields[part] for one in candidates if isinstance(part, str) and part in one.model_fields]
        tagged = [one for one in candidates if "kind" in one.model_fields and one.model_fields["kind"].default == part]
        inner = [found for field in fields for found in _classes_in(field.annotation)]
        candidates = tagged if tagged and len(candidates) > 1 else inner or candidates
    return list(dict.fromkeys(name for one in candidates for name in one.model_fields))


def _classes_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _classes_in(inner)
