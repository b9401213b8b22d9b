"""A study file, a data set and a profile, settled into one thing to run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from airproof.data.catalogue import CATALOGUE
from airproof.runtime.errors import InputError, suggest
from airproof.studies.format import DataSet, Study
from airproof.studies.overrides import Override, flattened, override, setting
from airproof.studies.parsing import checked, read_toml
from airproof.studies.without_h2o import SUFFIX, without_h2o

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
Profile = Literal["quick", "full"]


@dataclass(frozen=True)
class Plan:
    study: Study  # with its changes made
    folder: Path
    built_in: bool
    data_name: str
    data_folder: Path
    profile: Profile
    changes: list[Override]

    @property
    def data(self) -> DataSet:
        return self.study.data[self.data_name]


def study_path(study: str | Path) -> Path:
    if str(study) in BUILT_IN:
        return BUILT_IN[str(study)]
    if not Path(study).is_file():
        raise InputError(
            f"There is no study {str(study)!r}. Name a .toml file or a built-in study. {suggest(str(study), BUILT_IN)}"
        )
    return Path(study)


def read_study(study: str | Path) -> Study:
    """As written, with no data set chosen."""
    path = study_path(study)
    return checked(Study, {"name": path.stem, **read_toml(path)}, path.name)


def load_study(study: str | Path, *, data: str | Path | None = None, profile: Profile | None = None) -> Plan:
    """`study` is a built-in name or a file. `data` is one of its data sets, one of the catalogue, or a mapping file."""
    twin = str(study).removesuffix(SUFFIX)
    path = study_path(twin if twin in BUILT_IN else study)
    content = {"name": path.stem, **read_toml(path)}
    if twin in BUILT_IN and twin != str(study):
        content = without_h2o(content) | {"name": study}
    checked(Study, content, path.name)
    name, data_folder = _add_data(content, data, path)
    _place_modules(content, path.parent)
    written = checked(Study, content, path.name)
    for key in ("models", "schemes"):
        if not getattr(written, key):
            raise InputError(
                f"{path.name} has no {key}. Add a table such as [{key}.{'linear' if key == 'models' else 'random'}]."
            )
    built_in = twin in BUILT_IN
    profile = profile or ("quick" if built_in and not written.data[name].papers_own else "full")
    changes = dict(flattened(written.data[name].settings))
    if profile == "quick":
        changes |= {key: value for key, value in flattened(written.quick) if _concerns(key, name)}
    for key, value in changes.items():
        override(content, key, value)
    settled = checked(Study, content, f"{path.name}, with the {profile} profile and the data's settings")
    before = written.model_dump(mode="json")
    after = settled.model_dump(mode="json")
    made = [Override(key, setting(before, key), setting(after, key)) for key in changes]
    made = [change for change in made if change.written != change.used]
    return Plan(settled, path.parent, built_in, name, data_folder, profile, made)


def _concerns(key: str, data: str) -> bool:
    return not key.startswith("data.") or key.startswith(f"data.{data}.")


def _add_data(content: dict[str, Any], data: str | Path | None, study: Path) -> tuple[str, Path]:
    """The name of the chosen data set, which is now in `content`, and the folder that its files start from."""
    sets = content.setdefault("data", {})
    if data is None and not sets:
        raise InputError(f"{study.name} names no data. Add a table [data.NAME] with `files`, or give --data.")
    name = str(next(iter(sets)) if data is None else data)
    if name in sets or name in CATALOGUE:
        sets.setdefault(name, {"catalogue": name})
        return name, study.parent
    mapping = Path(name)
    if mapping.suffix != ".toml":
        raise InputError(
            f"There is no data set {name!r}. {suggest(name, dict.fromkeys([*sets, *CATALOGUE]))} "
            "For your own files, give a .toml file that maps their columns to roles."
        )
    name = mapping.stem.replace(".", "_")
    name = f"{name}_mapping" if name in sets else name
    sets[name] = read_toml(mapping)
    checked(DataSet, sets[name], mapping.name)
    return name, mapping.parent


def _place_modules(content: dict[str, Any], folder: Path) -> None:
    """The user's own code is looked for beside the study file."""
    for table in (*content.get("models", {}).values(), *content.get("steps", [])):
        if "estimator" in table or "function" in table:
            table["folder"] = str(folder / table.get("folder", ""))
