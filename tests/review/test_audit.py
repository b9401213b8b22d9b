import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from scipy import stats

from airproof.studies import audit_study
from airproof.validation.audit import AnyRule, audit
from airproof.validation.claims import Claim

RULE = TypeAdapter(AnyRule)
DAYS = {"first": "2020-01-01", "last": "2020-12-31", "step": "day"}


def verdict(kind, **fields):
    return audit([RULE.validate_python({"id": "rule", "kind": kind, **fields})])["verdict"].item()


def claim(name, published, what="", **ours):
    return Claim(id=name, what=what, published=published, ours=ours)


@pytest.mark.parametrize(
    ("study", "inconsistent", "queries", "sound"),
    [
        (
            "istanbul",
            "test_period sensor_417 split trend_largest_nox best_for_pm10 trees_above_0.80 tuning_folds",
            "table_4_rows wind_above_the_line stl_shares_pm25",
            "friedman_nox",
        ),
        (
            "lithuania",
            "same:station_r2_max",
            "station_split",
            "validation_variance parabola bands_rows bands_mae bands_rmse station_days",
        ),
        ("athens", "", "sites forest_wins", "days"),
    ],
)
def test_the_papers(study, inconsistent, queries, sound):
    found = audit_study(study)
    names = found["id"].str.removeprefix("audit_")
    assert set(names[found["verdict"] == "inconsistent"]) == set(inconsistent.split())
    assert set(names[found["verdict"] == "query"]) == set(queries.split())
    assert set(names[found["verdict"] == "consistent"]) >= set(sound.split())


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_true_numbers_are_never_accused_however_they_are_rounded(seed, digits):
    def printed(values):
        return [f"{value:.{digits}f}" for value in np.atleast_1d(values)]

    random = np.random.default_rng(seed)
    observed = random.gamma(3, 7, 60)
    first, second = random.normal(random.normal(0, 2), random.uniform(0.5, 6), (2, 60))
    weights = [0, 0.2, 0.5, 0.7, 1]
    rmse = np.array([np.sqrt(np.mean((w * first + (1 - w) * second) ** 2)) for w in weights])
    parts = [np.sqrt(np.mean(part**2)) for part in np.split(first, [7, 40])]
    row = dict(zip(["bias", "mae", "rmse"], printed([first.mean(), np.abs(first).mean(), rmse[-1]]), strict=True))
    t, p = stats.ttest_1samp(first, 0)
    verdicts = [
        verdict("variance", rmse=printed(rmse), r2=printed(1 - rmse**2 / observed.var())),
        verdict("parabola", weights=weights, rmse=printed(rmse)),
        verdict("pooled", n=["7", "33", "20"], values=printed(parts), total=row["rmse"], squared=True),
        verdict("errors", rows=[row]),
        verdict("p_value", distribution="t", statistic=printed(t)[0], df=[59], p=printed(p)[0]),
        verdict("sum", parts=printed(first[:5]), total=printed(first[:5].sum())[0]),
        verdict("product", parts=printed(first[:2]), total=printed(first[:2].prod())[0]),
        verdict("same", values=[row["rmse"], f"{rmse[-1]:.6f}"]),
    ]
    assert set(verdicts) == {"consistent"}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("variance", {"rmse": ["4.00", "5.00"], "r2": ["0.84", "0.80"]}),
        ("errors", {"rows": [{"mae": "4.3", "rmse": "4.1"}]}),
        ("errors", {"rows": [{"bias": "−4.3", "mae": "4.1"}]}),
        ("pooled", {"n": ["10", "30"], "values": ["2.0", "4.0"], "total": "3.0"}),
        ("parabola", {"weights": [0, 1, 2, 3], "rmse": ["2.000", "1.000", "2.000", "3.700"]}),
        ("parabola", {"weights": [0, 1, 2, 3], "rmse": ["1.000", "2.000", "2.000", "1.000"]}),  # opens downwards
        ("p_value", {"distribution": "chi2", "statistic": "10.68", "df": [4], "p": "0.014"}),
        ("p_value", {"distribution": "f", "statistic": "4.96", "df": [10, 1], "p": "0.05"}),
        ("sum", {"parts": ["10", "11"], "total": "22", "counts": True}),
        ("period", {"parts": ["367"], **DAYS}),
        ("same", {"values": ["0.760", "0.762"]}),
        ("smallest", {"value": "3.5", "others": {"rival": "3.2"}}),
        ("below", {"values": {"mine": "5.1"}, "than": 5}),
    ],
)
def test_each_rule_can_fail_and_an_innocent_reading_makes_it_a_query(kind, fields):
    assert verdict(kind, **fields) == "inconsistent"
    assert verdict(kind, **fields, unless="Perhaps.") == "query"


def test_the_benefit_of_the_doubt():
    assert verdict("same", values=["0.84", "0.848"]) == "query"  # cut off, not rounded
    assert verdict("same", values=["0.84", "0.85"]) == "query"
    assert verdict("largest", value="0.84", others={"rival": "0.844"}) == "consistent"
    assert verdict("sum", parts=["33", "33", "33"], total="100") == "consistent"
    assert verdict("p_value", distribution="z", statistic="1.96", p="0.025") == "consistent"
    assert verdict("p_value", distribution="f", statistic="4.96", df=[1, 10], p="0.05") == "consistent"
    assert verdict("period", parts=["366"], complete=True, **DAYS) == "consistent"
    assert verdict("period", parts=["365"], complete=True, **DAYS) == "query"


def test_claims_on_the_same_rows_are_audited_without_a_rule():
    claims = [
        claim("mae", "5.2", model="a", scheme="test", metric="mae"),
        claim("rmse", "4.0", model="a", scheme="test", metric="rmse"),
        claim("r2", "0.84", "R²", model="a", scheme="test", metric="r2"),
        claim("again", "0.88", "R²", model="a", scheme="test", metric="r2"),
        claim("other_rmse", "5.0", model="b", scheme="test", metric="rmse"),
        claim("other_r2", "0.84", model="b", scheme="test", metric="r2"),
    ]
    verdicts = audit([], claims).set_index("id")["verdict"].to_dict()
    assert verdicts == {"errors:all": "inconsistent", "same:r2": "inconsistent", "variance:rmse": "query"}


@pytest.mark.parametrize("other", [{"scheme": "random"}, {"model": "b"}, {"subset": "band=>40"}, {"column": "high"}])
def test_claims_on_other_rows_are_left_alone(other):
    ours = {"model": "a", "scheme": "test"}
    claims = [claim("mae", "5.2", metric="mae", **ours | other), claim("rmse", "4.0", metric="rmse", **ours)]
    assert audit([], claims).empty


def test_the_command_needs_neither_data_nor_models(command, tmp_path):
    path = tmp_path / "paper.toml"
    path.write_text('format = 1\n[[audit]]\nid = "folds"\nkind = "same"\nvalues = ["5", "3"]\n')
    assert command("audit", path, "--out", tmp_path / "out").status == 0
    written = pd.read_csv(tmp_path / "out" / "claims.csv")
    assert list(written)[:6] == ["study", "id", "published", "ours", "verdict", "note"]
    assert written["verdict"].tolist() == ["inconsistent"]
    assert "printed as 5 and as 3" in (tmp_path / "out" / "report.html").read_text("utf-8")
    path.write_text(path.read_text().replace('"3"', '"0,75"'))
    mistyped = command("audit", path, "--out", tmp_path / "out")
    assert (mistyped.status, "'folds'" in mistyped.err, "'0,75'" in mistyped.err) == (2, True, True)
