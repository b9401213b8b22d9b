"""A study with scikit-learn's learners in place of H2O's. The twins take the same settings."""

import re
from typing import Any

SUFFIX = "-sklearn"
TWINS = {
    "h2o_forest": "random_forest",
    "h2o_boosting": "gradient_boosting",
    "h2o_network": "network",
    "h2o_stack": "stack",
}


def without_h2o(content: Any) -> Any:
    """A study file's content with each name replaced, and without the tables that only H2O reads."""
    if isinstance(content, dict):
        return {without_h2o(key): without_h2o(value) for key, value in content.items() if key != "h2o"}
    if isinstance(content, list):
        return [without_h2o(item) for item in content]
    return re.sub("|".join(TWINS), lambda name: TWINS[name[0]], content) if isinstance(content, str) else content
