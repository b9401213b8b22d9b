"""The one process that imports rpy2. It may run under another Python, so it imports nothing of airproof.

It answers pickled requests on standard input, and ends when that closes.
"""

import os
import pickle
import sys
from array import array
from functools import cache
from pathlib import Path
from typing import Any


def to_r(r: Any, value: Any) -> Any:
    if isinstance(value, array):
        return r.FloatSexpVector.from_memoryview(memoryview(value))
    if isinstance(value, bool):
        return r.BoolSexpVector([value])
    if isinstance(value, str):
        return r.StrSexpVector([value])
    return r.NULL if value is None else r.FloatSexpVector([value])


def from_r(r: Any, value: Any) -> Any:
    if value is r.NULL:
        return None
    if value.typeof == r.RTYPES.VECSXP:
        items = [from_r(r, item) for item in value]
        return items if value.names is r.NULL else dict(zip(value.names, items, strict=True))
    if value.typeof == r.RTYPES.STRSXP:
        return tuple(None if text is r.NA_Character else text for text in value)
    # As doubles, since R's integer NA would arrive as -2147483648.
    doubles = r.baseenv["as.double"](value)
    return array("d", doubles.memoryview().tobytes() if len(doubles) else b"")


@cache
def functions_of(r: Any, script: str) -> Any:
    functions = r.baseenv["new.env"](parent=r.globalenv)
    r.baseenv["sys.source"](str(Path(__file__).with_name(f"{script}.R")), functions)
    return functions


def answer(r: Any, script: str, function: str, arguments: dict[str, Any]) -> tuple[bool, Any]:
    try:
        values = {name: to_r(r, value) for name, value in arguments.items()}
        return True, from_r(r, functions_of(r, script)[function](**values))
    except r.embedded.RRuntimeError as error:
        return False, str(error).strip()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever R prints must not get among the replies
    from rpy2 import rinterface

    rinterface.embedded.set_initoptions(("airproof", "--quiet", "--no-save", "--no-restore", "--no-init-file"))
    rinterface.initr()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(answer(rinterface, *pickle.load(sys.stdin.buffer)), replies)
        replies.flush()


if __name__ == "__main__":
    serve()
