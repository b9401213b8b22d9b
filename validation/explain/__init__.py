"""What a fitted model relies on, and what a series is made of."""

from airproof.validation.explain.attribution import Attribution, shap_attribution, shap_values
from airproof.validation.explain.decomposition import Decomposition, decompose
from airproof.validation.explain.effects import (
    accumulated_local_effects,
    partial_dependence,
    two_way_dependence,
)
from airproof.validation.explain.explanation import explain
from airproof.validation.explain.interactions import shap_interactions
from airproof.validation.explain.permutation import permutation_importance
from airproof.validation.explain.ranking import consensus, stability
from airproof.validation.explain.results import Explanation
from airproof.validation.explain.seasonal import stl
from airproof.validation.explain.settings import DecompositionSettings, ExplainSettings
from airproof.validation.explain.surrogates import lime

__all__ = [
    "Attribution",
    "Decomposition",
    "DecompositionSettings",
    "ExplainSettings",
    "Explanation",
    "accumulated_local_effects",
    "consensus",
    "decompose",
    "explain",
    "lime",
    "partial_dependence",
    "permutation_importance",
    "shap_attribution",
    "shap_interactions",
    "shap_values",
    "stability",
    "stl",
    "two_way_dependence",
]
