import sys

import torch
import xgboost

from airproof.validation.provenance import record_provenance


def test_a_library_that_only_workers_or_an_earlier_run_loaded_is_recorded(monkeypatch):
    for name in ("torch", "xgboost"):
        monkeypatch.delitem(sys.modules, name)
    versions = record_provenance(seed=0, settings={}).versions
    assert versions["torch"] == torch.__version__
    assert versions.get("xgboost-cpu", versions.get("xgboost")) == xgboost.__version__
