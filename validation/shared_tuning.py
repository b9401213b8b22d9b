"""Settings that are searched for once, and then serve many fits.

The published protocol tunes on the earliest `tune_on` of the times, whichever fold is being fitted. With any
safeguard, a fold takes only settings chosen on rows that it trains on itself: those same rows, or else its
scheme's first training rows, or else its own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from airproof.models.base import Model
from airproof.models.features import PROTOCOLS, Fold, Safeguards
from airproof.models.tuning import Tunable
from airproof.runtime.fingerprint import digest
from airproof.validation.fitting import Fit, Job, run_jobs
from airproof.validation.splits import ByDate, Scheme

if TYPE_CHECKING:
    from airproof.validation.harness import Harness

Use = tuple[str, Scheme, Fold, Safeguards]  # a model's name, and one fit of it
Chosen = Mapping[str, Any]


@dataclass(frozen=True)
class Search:
    model: str
    protocol: str
    rows: str  # their digest
    scheme: Scheme = field(compare=False)
    fold: Fold = field(compare=False)


class SharedTuning:
    def __init__(self, harness: "Harness") -> None:
        self.harness = harness
        self.models = {
            name: model for name, model in harness.models.items() if isinstance(model, Tunable) and model.shares_tuning
        }
        self._folds: dict[str, Fold] = {}
        self._chosen: dict[Search, Chosen] = {}

    def prepare(self, uses: Iterable[Use]) -> None:
        """Run the searches that these fits need, side by side."""
        searches = dict.fromkeys(self._search(*use) for use in uses if use[0] in self.models)
        wanted = sorted((one for one in searches if one not in self._chosen), key=lambda one: -len(one.fold.train))
        if wanted:
            keys: dict[Search, str] = {}
            fits: dict[str, Fit] = {}
            jobs = (self._job(search, keys, fits) for search in wanted)
            fits |= run_jobs(jobs, len(wanted), self.harness.store, f"Tuning {self.harness.pipeline.target}")
            self._chosen |= {search: dict(fits[key].chosen or {}) for search, key in keys.items()}

    def settled(self, models: Mapping[str, Model], uses: Iterable[Use]) -> dict[str, Tunable]:
        """Those of `models` that share their tuning, with the settings for these prepared fits."""
        chosen = {use[0]: self._chosen[self._search(*use)] for use in uses if use[0] in self.models}
        return {name: cast(Tunable, models[name]).settled(settings) for name, settings in chosen.items()}

    def _search(self, model: str, scheme: Scheme, fold: Fold, safeguards: Safeguards) -> Search:
        protocol = "strict" if _guards_training(safeguards) else "published"
        earliest = ByDate(train=cast(float, self.models[model].tune_on))
        sources = [(earliest, self._first_fold(earliest)), (scheme, self._first_fold(scheme)), (scheme, fold)]
        scheme, source = next(
            one for one in sources if protocol == "published" or np.isin(one[1].train, fold.train).all()
        )
        return Search(model, protocol, digest(source.train.tobytes(), source.forward, source.spatial), scheme, source)

    def _first_fold(self, scheme: Scheme) -> Fold:
        if (key := repr(scheme)) not in self._folds:
            self._folds[key] = self.harness.folds(scheme)[0]
        return self._folds[key]

    def _job(self, search: Search, keys: dict[Search, str], fits: dict[str, Fit]) -> Job:
        """Notes the search's key. A stored search goes straight into `fits`, and its job has nothing to do."""
        harness = self.harness
        data = harness.pipeline.build(search.fold, PROTOCOLS[search.protocol])
        X, y, rows = data.X_train, data.y_train, harness.places.iloc[data.y_train.index]
        key = keys[search] = digest(
            X, y, rows, search.scheme.inner(2), harness.seed, harness.fingerprints[search.model]
        )
        if stored := harness.store and harness.store.get(key):
            fits[key] = stored
        where = f"its tuning under the {search.protocol} protocol"
        return Job(
            where, search.scheme, rows, X, y, [], harness.seed, self.models, {} if stored else {search.model: key}
        )


def _guards_training(safeguards: Safeguards) -> bool:
    return safeguards.past_targets or safeguards.past_predictors or safeguards.training_rows
