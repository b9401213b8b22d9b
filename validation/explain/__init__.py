"""What a fitted model relies on, and what a series is made of."""

from airproof.validation.explain.attribution import Attribution, shap_attribution, shap_values

__all__ = ["Attribution", "shap_attribution", "shap_values"]
