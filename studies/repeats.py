"""The key under which a whole run is cached: all that can change its output folder."""

import re

from airproof.data.table import Table
from airproof.r_scripts import call
from airproof.runtime.fingerprint import LAYERS, digest, files_digest, software_digest
from airproof.studies.loading import Plan


def run_key(plan: Plan, table: Table) -> str | None:
    """None where the run depends on what we cannot see. Its fits are still cached one by one."""
    study, data = plan.study, plan.data
    # A feature function may read any file, and another's H2O cluster may be upgraded at any time.
    if study.h2o.url or re.search(r'"kind":"(own|custom)"', study.model_dump_json(exclude={"models"})):
        return None
    grid_files = [plan.data_folder / name for name in (data.grid, *(field.file for field in data.fields)) if name]
    return digest(
        study.model_dump_json(),
        (plan.data_name, plan.profile, plan.changes),
        [model.fingerprint() for model in study.models.values()],
        table.frame,
        (table.units, table.sources, table.notes),
        files_digest(grid_files),
        software_digest(*LAYERS),
        call("gam", "versions"),
    )
