"""What sets the two protocols apart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Safeguards:
    """Each closes one kind of leak. `published` has none, `strict` all; the waterfall adds them in order."""

    past_targets: bool = False  # features made from the target use earlier measurements only
    past_predictors: bool = False  # under forward folds, other predictors look only backwards
    training_rows: bool = False  # steps learn from training rows; held-out targets and sites reach no fit
    measured_targets: bool = False  # held-out targets are scored as measured, never filled or filtered


PROTOCOLS = {"published": Safeguards(), "strict": Safeguards(True, True, True, True)}
