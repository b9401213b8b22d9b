import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score

from airproof.models.h2o_learners import H2ORegressor, H2OTrees
from airproof.runtime import h2o_cluster
from airproof.runtime.errors import InputError
from airproof.runtime.h2o_client import H2OError
from airproof.runtime.h2o_cluster import Cluster, connect

pytestmark = pytest.mark.skipif(h2o_cluster.find_spec("h2o") is None, reason="needs the h2o extra")
AWKWARD = 'land "use", ü\n'
LEARNERS = {
    "forest": H2OTrees("drf", {"ntrees": 10, "max_depth": 8, "mtries": 3}),
    "boosting": H2OTrees("gbm", {"ntrees": 20, "learn_rate": 0.3, "max_depth": 3, "sample_rate": 0.8}),
    "network": H2ORegressor("deeplearning", {"hidden": [16], "epochs": 30}),
}


def planted(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "y": random.normal(size=rows),
            "constant": 1,
            AWKWARD: random.choice(["NA", 'a,"b"', "", "1"], rows),
            "noise": np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows)),
        }
    )
    return X, 10 + 3 * X["y"] + 4 * (X[AWKWARD] == "NA") + random.normal(0, 0.3, rows)


@pytest.fixture(scope="module", params=LEARNERS)
def fitted(request):
    return clone(LEARNERS[request.param]).fit(*planted(600, 0))


def test_a_planted_signal_is_learnt_from_numbers_and_text(fitted):
    X, y = planted(200, 1)
    assert r2_score(y, fitted.predict(X[X.columns[::-1]])) > 0.9
    importance = pd.Series(fitted.feature_importances_, X.columns)
    assert importance.sum() == pytest.approx(1)
    assert importance["constant"] == 0 and importance[["y", AWKWARD]].min() > importance["noise"]


def test_a_seed_repeats_and_another_differs(fitted):
    X, y = planted(600, 0)
    again, other = (clone(fitted).set_params(seed=seed).fit(X, y).predict(X) for seed in (0, 1))
    np.testing.assert_allclose(again, fitted.predict(X), rtol=1e-12)
    assert not np.allclose(other, again)


def test_each_row_gets_its_own_prediction_despite_gaps_and_new_levels(fitted):
    X = planted(5, 2)[0]
    odd = X.astype({"constant": float})
    odd.iloc[0], odd.iloc[2, 2], odd.iloc[4, 0] = np.nan, "unseen", np.inf
    predicted = fitted.predict(odd)
    assert np.isfinite(predicted).all()
    np.testing.assert_array_equal(predicted[[1, 3]], fitted.predict(X)[[1, 3]])


def test_a_pickled_model_predicts_from_several_threads_and_leaves_the_cluster_empty(fitted):
    X = planted(20, 3)[0]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(pickle.loads(pickle.dumps(fitted)).predict, [X] * 3))
    np.testing.assert_array_equal(results, [fitted.predict(X)] * 3)
    client = connect(Cluster())
    assert client.request("GET", "3/Frames").json()["frames"] == []
    for _ in range(100):  # H2O counts its memory every few seconds
        if (held := client.request("GET", "3/Cloud").json()["nodes"][0]["mem_value_size"]) < 200_000:
            break
        time.sleep(0.1)
    assert held < 200_000
    assert client.request("GET", "3/Models").json()["models"] == []


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_contributions_add_up_and_find_the_planted_effects(name):
    X, y = planted(600, 0)
    model = clone(LEARNERS[name]).fit(X, y)
    values, base = model.shap_contributions(X)
    np.testing.assert_allclose(base + values.sum(axis=1), model.predict(X), atol=1e-3)
    assert np.polyfit(X["y"], values[:, 0], 1)[0] == pytest.approx(3, abs=0.3)
    assert not values[:, 1].any()
    assert base[0] == pytest.approx(model.predict(X).mean(), abs=1e-3)


def test_bad_settings_and_data_are_named():
    X, y = planted(100, 0)
    with pytest.raises(H2OError, match="learn_rate"):
        H2OTrees("gbm", {"learn_rate": 7}).fit(X, y)
    with pytest.raises(InputError, match="missing"):
        H2OTrees("gbm").fit(X, y.where(y > 10))


def test_a_named_cluster_is_used_and_no_other_is_started(monkeypatch, tmp_path):
    ours = connect(Cluster())
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login {} password {}".format(*ours.login))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setattr(h2o_cluster, "LocalCluster", None)
    monkeypatch.setattr(h2o_cluster, "_ours", {})
    X = planted(100, 0)[0]
    model = H2ORegressor("glm", {"lambda": [0]}, cluster=Cluster(url=ours.url)).fit(X[["y"]], 2 * X["y"] + 1)
    assert (model.coef_[0], model.intercept_) == pytest.approx((2, 1))
    h2o_cluster.stop()
    assert ours.request("GET", "3/Cloud").ok


def test_a_dead_java_is_named_and_the_next_fit_gives_the_same_numbers():
    X, y = planted(200, 4)[:2]
    before, client = H2OTrees("gbm", {"ntrees": 3}).fit(X, y).predict(X), connect(Cluster())
    (ours,) = h2o_cluster._ours.values()
    psutil.Process(ours.watchdog.pid).children()[0].kill()
    ours.watchdog.wait()
    with pytest.raises(H2OError, match="does not answer"):
        client.request("GET", "3/Cloud")
    np.testing.assert_array_equal(H2OTrees("gbm", {"ntrees": 3}).fit(X, y).predict(X), before)
