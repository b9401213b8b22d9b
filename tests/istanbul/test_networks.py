import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsRegressor

from airproof.models import sequence
from airproof.models.learners import Linear
from airproof.models.sequence import Distilled, SequenceNetwork
from airproof.models.sequence.windows import ticks_of, windows
from airproof.runtime.errors import InputError
from airproof.validation import validate
from airproof.validation.explain import shap_attribution
from airproof.validation.splits import Forward

SMALL = {"window": 4, "filters": 8, "hidden": 8, "heads": 2, "dropout": 0, "learning_rate": 0.02}
ROWS = pd.DataFrame({"time": pd.date_range("2022-01-01", periods=600, freq="h")})
X = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2)), columns=["cause", "noise"])
Y = 50 + 10 * X["cause"].shift(2, fill_value=0)  # no row tells its own target


def fitted(model, y=Y):
    pytest.importorskip("torch")
    return model.for_rows(ROWS).fit(X[:500], y[:500], lambda count: list(Forward(folds=count).split(ROWS[:500])), 0)


@pytest.fixture(scope="module")
def network():
    return fitted(SequenceNetwork(**SMALL, epochs=12))


@given(st.sets(st.tuples(st.sampled_from("AB"), st.integers(2, 30)), min_size=1), st.randoms())
def test_a_window_holds_the_unbroken_hours_before_its_row_at_its_site(present, random):
    cells = sorted(present | {("C", hour) for hour in range(31)})  # C makes the step an hour
    random.shuffle(cells)
    rows = pd.DataFrame(cells, columns=["site", "hour"])
    rows["time"] = pd.Timestamp("2022-01-01") + pd.to_timedelta(rows["hour"], "h")
    for (site, hour), window in zip(cells, windows(ticks_of(rows).sort_index().to_numpy(), 5), strict=True):
        first = hour
        while (site, first - 1) in cells:
            first -= 1
        assert [cells[position] for position in window] == [(site, max(hour - k, first)) for k in (4, 3, 2, 1, 0)]


def test_the_network_learns_from_earlier_rows_and_never_reads_later_ones_or_across_a_gap(network):
    test = X[500:]
    predicted = network.predict(test)
    assert np.std(predicted[4:] - Y[504:]) < 0.3 * Y.std()
    changed = test.assign(cause=test["cause"].mask(test.index == 550, 3))
    assert list(test.index[~np.isclose(network.predict(changed), predicted)]) == [550, 551, 552, 553]
    moved = ~np.isclose(network.predict(changed.drop(551)), network.predict(test.drop(551)))
    assert list(test.drop(551).index[moved]) == [550]


def test_integrated_gradients_add_up_and_credit_the_planted_cause(network):
    shap = shap_attribution(network, X[500:540])
    assert shap.additivity_error < 0.01 * Y.std()
    assert shap.importance().set_index("feature")["share"]["cause"] > 0.8


def test_training_stops_early_and_repeats_exactly():
    noise = pd.Series(np.random.default_rng(1).normal(size=600))
    first, second = (fitted(SequenceNetwork(**SMALL, epochs=50, patience=2), noise) for _ in range(2))
    assert len(first.losses_) == first.best_params_["epochs"] + 2 < 50
    assert np.array_equal(first.predict(X[500:]), second.predict(X[500:]))


def test_networks_that_train_at_once_match_a_lone_one_and_leave_pytorchs_random_state_alone():
    torch = pytest.importorskip("torch")
    model, before = SequenceNetwork(**SMALL | {"dropout": 0.3}, epochs=3), torch.get_rng_state()
    alone = fitted(model).predict(X[500:])
    with ThreadPoolExecutor(2) as pool:
        for one in pool.map(fitted, [model, model]):
            assert np.array_equal(pickle.loads(pickle.dumps(one)).predict(X[500:]), alone)
    assert torch.equal(torch.get_rng_state(), before)


def test_dropout_is_pytorchs_own_from_another_generator():
    torch = pytest.importorskip("torch")
    from airproof.models.sequence.randomness import Dropout

    values, ours = torch.arange(200.0), Dropout(0.3, torch.Generator().manual_seed(4))
    torch.manual_seed(4)
    assert torch.equal(ours(values), torch.nn.Dropout(0.3)(values))
    assert torch.equal(ours.eval()(values), values)


def test_the_student_learns_from_predictions_of_a_teacher_that_saw_only_earlier_rows():
    pytest.importorskip("torch")
    student = Distilled(**SMALL, epochs=1).for_rows(ROWS).build(0)
    student.teacher = KNeighborsRegressor(1)  # on its own training rows, it would repeat the target
    student.fit(X, pd.Series(np.arange(600.0)), list(Forward(folds=5).split(ROWS)))
    assert np.isnan(student.hints_[:100]).all()
    assert (student.hints_[100:] < np.arange(100, 600) // 100 * 100).all()
    assert student.network.inputs_[-1].mean_[-1] == pytest.approx(np.nanmean(student.hints_))


def test_the_students_values_add_up_and_pass_through_its_teacher():
    teacher = {"rounds": 15, "learning_rate": 0.5, "depth": 3}
    student = fitted(Distilled(**SMALL, epochs=4, teacher=teacher), 50 + 10 * X["cause"])
    shap = shap_attribution(student, X[500:530])
    assert shap.additivity_error < 0.1
    assert np.corrcoef(shap.values[:, 0], X["cause"][500:530])[0, 1] > 0.9


def test_without_pytorch_a_network_is_listed_as_not_run_with_the_remedy(monkeypatch, roadside):
    from airproof.validation import assessment
    from airproof.validation.analyses import Explanations

    monkeypatch.setattr(sequence, "find_spec", lambda name: None)
    monkeypatch.setattr(assessment, "_calibrations", lambda *_: ([], []))
    options = {"target": "nox", "time": "time", "schemes": [Forward(folds=1)]}
    models = {"linear": Linear(), "network": SequenceNetwork()}
    result = validate(models, roadside, analyses=[Explanations(methods=(), also=("network",))], **options)
    reasons = result.not_run.set_index("what")["reason"]
    assert "`deep` extra" in reasons["the model “network”"] == reasons["SHAP values of “network”"]
    assert set(result.scores["model"]) == {"linear", "persistence", "site_mean"}
    with pytest.raises(InputError, match=r"No model can run.*`deep` extra"):
        validate({"network": SequenceNetwork()}, roadside, **options)
