"""One target's results, with the look-ups and the names that every section needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from airproof.reports import wording
from airproof.validation.comparison import Comparison
from airproof.validation.held_out import HeldOut
from airproof.validation.metrics import METRICS
from airproof.validation.result import About, TargetResult

NO_SCORE = pd.Series({"value": np.nan, "low": np.nan, "high": np.nan, "n": 0})


@dataclass(frozen=True)
class View:
    about: About
    found: TargetResult

    @property
    def target(self) -> str:
        return self.label(self.found.target)

    @property
    def unit(self) -> str:
        return self.about.units.get(self.found.target, "")

    @property
    def model(self) -> str:
        """The one that heads the report."""
        return self.found.headline.model

    @cached_property
    def leading(self) -> HeldOut:
        return self.found.panel()

    def label(self, name: str) -> str:
        return self.about.label(name)

    def setting(self, panel: HeldOut) -> str:
        """Such as "Forward folds, strict"; the protocol is named only where there are two."""
        scheme = self.about.schemes[panel.scheme].label
        several = len({one.protocol for one in self.found.held_out}) > 1
        return f"{scheme}, {panel.protocol}" if several else scheme

    def under(self, panel: HeldOut) -> str:
        """For the end of a sentence or caption; nothing for predictions that were given."""
        return "" if panel.scheme == panel.protocol == "given" else f" ({self.setting(panel).lower()})"

    def scores(self, panel: HeldOut, model: str, kind: str) -> pd.DataFrame:
        """Subsets of one kind, such as `site`, by metric: columns `(metric, field)`."""
        scores = self._by_model[panel.protocol, panel.scheme, model]
        rows = scores[scores["subset"].str.startswith(f"{kind}=")]
        names = rows["subset"].str.removeprefix(f"{kind}=")
        table = rows.assign(subset=names).set_index(["subset", "metric"])[list(NO_SCORE.index)].unstack()
        every = pd.MultiIndex.from_product([METRICS, NO_SCORE.index])
        return table.swaplevel(axis=1).reindex(index=names.unique(), columns=every)

    def score(self, panel: HeldOut, model: str, metric: str) -> pd.Series:
        """The pooled `value`, `low`, `high` and `n`."""
        return self._pooled.get((panel.protocol, panel.scheme, model, metric), NO_SCORE)

    def shown(self, score: pd.Series, metric: str, *, interval: bool = False) -> str:
        low, high = (score["low"], score["high"]) if interval else (np.nan, np.nan)
        return wording.interval(score["value"], low, high, self.digits(metric))

    def digits(self, metric: str) -> int:
        """Numbers in the target's unit share the decimals that give the leading RMSE three figures."""
        if not METRICS[metric].in_target_unit:
            return {"mape": 1, "slope": 2}.get(metric, 3)
        error = self.score(self.leading, self.model, "rmse")["value"]
        return int(np.clip(2 - np.floor(np.log10(error)), 0, 12)) if error > 0 else 2

    def amount(self, value: float) -> str:
        return f"{wording.number(value, self.digits('rmse'))} {self.unit}".strip()

    def title(self, metric: str) -> str:
        return wording.with_unit(METRICS[metric].label, self.unit if METRICS[metric].in_target_unit else "")

    def comparison(self, panel: HeldOut) -> Comparison:
        return next(one for one in self.found.comparisons if one.key == panel.key)

    @cached_property
    def _by_model(self) -> dict[tuple[str, str, str], pd.DataFrame]:
        return dict(iter(self.found.scores.groupby(["protocol", "scheme", "model"])))

    @cached_property
    def _pooled(self) -> dict[tuple[str, str, str, str], pd.Series]:
        pooled = self.found.scores.query("subset == 'all'").set_index(["protocol", "scheme", "model", "metric"])
        return dict(pooled[list(NO_SCORE.index)].iterrows())
