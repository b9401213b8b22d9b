"""Each public function, on a small and a large invented table: seconds, and the peak of its Python and NumPy memory."""

import tempfile
import time
import tracemalloc

from measuring import header, row
from network import network
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from airproof import validation
from airproof.models.features import Idw, Interpolate, Lags, Rolling, prepare
from airproof.reports import write
from airproof.validation import explain
from airproof.validation.causal import cross_map
from airproof.validation.leaks import probe, scan_features

KEYS = {"site": "site", "time": "time"}
MODELS, FEATURES = ["model_a", "model_b"], ["wind", "temperature", "model_b"]


def calls(sites, days, out):
    """The explanations get a twentieth of the rows, LIME a two-thousandth, and STL and cross mapping a quarter."""
    frame = network(sites, days).assign(x_km=lambda rows: rows["site"].cat.codes * 7.0, y_km=0.0)
    pair, keys = (frame["pm10"], frame["model_a"]), {key: frame[key] for key in KEYS}
    pollutant = {"pollutant": "PM10", "unit": "µg/m³"}
    places = frame.groupby("site")[["x_km", "y_km"]].first()
    X, y, hours = frame[FEATURES], frame["pm10"], network(1, max(2000, len(frame) // 4), "h")
    model, few = HistGradientBoostingRegressor(random_state=0).fit(X, y), slice(None, None, 20)
    steps = [
        Idw(columns="pm10"),
        Interpolate(columns="wind"),
        Lags(columns="pm10"),
        Rolling(columns="pm10", windows=[7]),
    ]
    scored = validation.score(frame, observed="pm10", predicted=MODELS, **KEYS)
    return {
        "validate": lambda: validation.validate(Ridge(), frame, target="pm10", features=FEATURES, **KEYS),
        "score": lambda: validation.score(frame, observed="pm10", predicted=MODELS, **KEYS),
        "write": lambda: write(scored, out),
        "compute_scores": lambda: validation.compute_scores(*pair, **keys),
        "compare_models": lambda: validation.compare_models(y, frame[MODELS], **keys),
        "friedman_test": lambda: validation.friedman_test(frame.groupby("site")[FEATURES].mean()),
        "calibration_curves": lambda: validation.calibration_curves(*pair, **keys),
        "taylor_statistics": lambda: validation.taylor_statistics(y, frame[MODELS]),
        "conditional_quantiles": lambda: validation.conditional_quantiles(*pair),
        "fairmode_mqi": lambda: validation.fairmode_mqi(*pair, **keys, **pollutant),
        "exceedances": lambda: validation.exceedances(*pair, **keys, **pollutant),
        "temporal_autocorrelation": lambda: validation.temporal_autocorrelation(*pair, **keys),
        "spatial_autocorrelation": lambda: validation.spatial_autocorrelation(*pair, **keys, positions=places),
        "morans_i": lambda: validation.morans_i(*pair, **keys, positions=places),
        "prepare": lambda: prepare(frame.assign(pm10=y.where(y.index % 10 > 0)), steps, **KEYS),
        "probe": lambda: probe(
            lambda rows: rows.assign(lag=rows.groupby("site")["pm10"].shift()), frame, target="pm10", **KEYS
        ),
        "scan_features": lambda: scan_features(frame, target="pm10", **KEYS),
        "shap_values": lambda: explain.shap_values(model, X[few]),
        "shap_interactions": lambda: explain.shap_interactions(model, X[few]),
        "permutation_importance": lambda: explain.permutation_importance(model, X[few], y[few]),
        "partial_dependence": lambda: explain.partial_dependence(model, X[few], "wind"),
        "accumulated_local_effects": lambda: explain.accumulated_local_effects(model, X[few], "wind"),
        "lime": lambda: explain.lime(model, X, X[::2000]),
        "stl": lambda: explain.stl(hours.set_index("time")["pm10"]),
        "cross_map": lambda: cross_map(hours, time="time", causes=["wind", "temperature"], effects="pm10"),
    }


def cost(call):
    """Tracing slows a call, so it has a run of its own."""
    start = time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak / 1e6:.1f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        small, large = calls(10, 200, out), calls(100, 2000, out)
        header("Function", "2,000 rows", "200,000 rows")
        for name in small:
            small[name]()  # imports and compiled kernels load once for each process
            row(f"`{name}`", cost(small[name]), cost(large[name]))
