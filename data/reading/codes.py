"""Numbers that stand for no value."""

from contextlib import suppress

import numpy as np
import pandas as pd

from airproof.data.reading.grid import Job
from airproof.data.reading.options import option
from airproof.runtime.errors import InputError

_NINES = (999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 9999999)
_OTHERS = (-99, -99.9, -99.99, -200, -777, -888, -7777, -8888, -9900, -32767, -32768)
CODES = np.array([*_NINES, *(-code for code in _NINES), *_OTHERS])
FILL_VALUE = 1e20  # netCDF and model output fill their gaps with this size or more


def without_codes(values: pd.Series, file: str, job: Job, *, demanded: bool) -> pd.Series:
    """The values with codes and infinities as missing. Where numbers are demanded, infinity is an error."""
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    named = _named_codes(job)
    if demanded and np.inf not in np.abs(named) and (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"{file}, row {values.index[infinite.argmax()]}: {values.name!r} is infinite. Correct it, or "
            f"treat it as missing with {option('missing', 'inf')}."
        )
    for code in sorted({*named, *_codes_among(numbers)} - {*job.options.real}):
        if (rows := _equal(numbers, code)).any():
            values = values.mask(rows)
            job.note(f"{file}: {code:g} in {values.name!r} was read as missing ({rows.sum():,} of its values).")
    return values


def _named_codes(job: Job) -> list[float]:
    codes = []
    for word in job.options.missing:
        with suppress(ValueError):
            codes.append(float(str(word).replace(",", ".")))
    return codes


def _equal(numbers: np.ndarray, code: float) -> np.ndarray:
    with np.errstate(over="ignore"):  # a file may have kept -999.9 in single precision
        return np.asarray((numbers == code) | (numbers == float(np.float32(code))))


def _codes_among(numbers: np.ndarray) -> list[float]:
    far = numbers[(numbers < -49) | (numbers > 499)]
    if not len(far):
        return []
    fills = np.unique(far[np.abs(far) >= FILL_VALUE])
    present = {code: rows for code in CODES if (rows := _equal(far, code)).any()}
    others = far[~np.any([np.zeros(len(far), bool), *present.values()], axis=0)]
    codes = [code for code, rows in present.items() if _stands_apart(int(rows.sum()), others / code, code)]
    return [*codes, *(fills if len(fills) < 5 else fills[np.isinf(fills)])]


def _stands_apart(count: int, ratios: np.ndarray, code: float) -> bool:
    """A pressure of 999.9 hPa has neighbours. A code has next to none, or towers over them."""
    around = np.count_nonzero((ratios > 0.5) & (ratios < 2))
    close = int(np.count_nonzero(np.abs(ratios - 1) < 0.05))
    return bool(around < max(count, 3 if code < 0 else 1) or count >= 5 * max(close, 1))
