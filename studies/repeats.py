"""The key under which a whole run is cached: all that can change its output folder."""

import re

from airproof.r_scripts import call
from airproof.r_scripts.installation import MANAGED_R, has_own_r
from airproof.runtime.fingerprint import LAYERS, digest, files_digest, software_digest
from airproof.studies.data_sets import data_files
from airproof.studies.loading import Plan


def run_key(plan: Plan) -> str | None:
    """None where the run depends on what we cannot see. Its fits are still cached one by one."""
    study, data = plan.study, plan.data
    # A feature function may read any file, and another's H2O cluster may be upgraded at any time.
    if study.h2o.url or re.search(r'"kind":"(own|custom)"', study.model_dump_json(exclude={"models"})):
        return None
    grid_files = [plan.data_folder / name for name in (data.grid, *(field.file for field in data.fields)) if name]
    return digest(
        study.model_dump_json(),
        (plan.data_name, plan.built_in, plan.profile, plan.changes),
        [model.fingerprint() for model in study.models.values()],
        [(path.name, files_digest([path])) for path in (*data_files(plan), *grid_files)],
        software_digest(*LAYERS),  # which pins the catalogue's files too
        call("gam", "versions") if has_own_r() else MANAGED_R.packages(),
    )
