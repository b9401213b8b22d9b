"""Steps on a plain DataFrame, in one call."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.models.features.plan import Plan
from airproof.models.features.rows import check_columns, standard
from airproof.models.features.step import BaseStep
from airproof.runtime.errors import NotRunError


def prepare(
    frame: pd.DataFrame,
    steps: Sequence[BaseStep],
    *,
    target: str | None = None,
    time: str | None = None,
    site: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The frame after the steps, with `<column>_flag` true where a value was filled, replaced or removed.

    Rows keep their order and index unless a step makes other rows. Steps learn from all rows and look both
    ways, as under `published`: to validate a model, hand the steps to the validation instead.
    """
    check_columns(frame, [target])
    ordered = standard(frame, time, site, only=frame.columns)
    plan = Plan(ordered, target or "target", {}, steps, seed)
    sheet = plan.run()
    if problems := [
        *((step.describe(), why) for step, why in plan.failures.items()),
        *plan.validated.skipped,
        *sheet.skipped,
    ]:
        raise NotRunError("Cannot make {}. {}".format(*problems[0]))
    flags = sheet.flags()
    if same_rows := len(flags) == len(frame) and not plan.daily:
        flags = flags.add(plan.validated.flags(), fill_value=False).astype(bool)
    result = pd.concat([sheet.frame(), flags.add_suffix("_flag")], axis=1)
    result = result.rename(columns={TIME: time or TIME, SITE: site or SITE})
    return result.iloc[np.argsort(ordered.index)].set_axis(frame.index) if same_rows else result
