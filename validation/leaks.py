"""Does a feature know the answer? The probe changes the target and rebuilds; the scan reads columns."""

from airproof.validation.leaks_probe import probe, probe_pipeline
from airproof.validation.leaks_result import Leak, Leaks
from airproof.validation.leaks_scan import scan_features

__all__ = ["Leak", "Leaks", "probe", "probe_pipeline", "scan_features"]
