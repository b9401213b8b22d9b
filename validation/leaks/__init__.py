"""Does a feature know the answer? The probe changes the target and rebuilds; the scan reads columns."""

from airproof.validation.leaks.probing import probe, probe_pipeline
from airproof.validation.leaks.result import Leak, Leaks
from airproof.validation.leaks.scan import scan_features

__all__ = ["Leak", "Leaks", "probe", "probe_pipeline", "scan_features"]
