"""The study format, its runner, and the built-in studies."""

from airproof.studies.auditing import audit_study
from airproof.studies.comparing import compare_results
from airproof.studies.loading import BUILT_IN, load_study
from airproof.studies.runner import run_study

__all__ = ["BUILT_IN", "audit_study", "compare_results", "load_study", "run_study"]
