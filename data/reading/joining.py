"""From parts to one frame."""

import numpy as np
import pandas as pd

from airproof.data.reading.grid import INSTRUMENT, Job, Part
from airproof.data.reading.names import free_name
from airproof.data.reading.options import option
from airproof.data.reading.repeats import Merger
from airproof.data.reading.vocabulary import fold
from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME
from airproof.runtime.errors import InputError


def join(parts: list[Part], job: Job) -> pd.DataFrame:
    """Series join by site and time; series without a site go to every site; lists of sites to every time."""
    keys = max((part.keys for part in parts), key=lambda keys: (TIME in keys, len(keys)))
    main, others = [p for p in parts if p.keys == keys], [p for p in parts if p.keys != keys]
    for part in others:
        if not part.keys or part.keys[0] not in keys:
            lacking, other = (main[0], part) if part.keys else (part, main[0])
            raise InputError(
                f"{lacking.file} has no {other.keys[0]} column, so it cannot be joined to {other.file}. "
                f"Name it with {option(other.keys[0], 'COLUMN')}, or leave that file out."
            )
    frame = _stacked(main) if _keeps_repeats(main, job) else Merger(main, job).frame()
    _note_strangers(frame, main, job)
    if shared := [part for part in others if part.keys == [TIME]]:
        frame = _with_shared_series(frame, shared, job)
    if lists := [part for part in others if part.keys == [SITE]]:
        frame = _with_site_list(frame, lists, job)
    front = [name for name in (SITE, TIME, *DEGREES, *KILOMETRES) if name in frame]
    return frame[front + [name for name in frame if name not in front]]


def _note_strangers(frame: pd.DataFrame, parts: list[Part], job: Job) -> None:
    """Files whose variables never meet were probably meant to."""
    held: dict[str, set[str]] = {}
    for part in parts:
        held.setdefault(part.file, set()).update(set(part.variables) - {*DEGREES, *KILOMETRES})
    first, *others = held
    for file in (file for file in others if held[file].isdisjoint(held[first])):
        if not np.all([frame[list(held[f])].notna().any(axis=1) for f in (first, file)], axis=0).any():
            job.note(f"The variables of {first} and of {file} never share a {' and '.join(parts[0].keys)}.")
            return


def _keeps_repeats(parts: list[Part], job: Job) -> bool:
    """Without both keys, two rows that look alike may be different observations."""
    same_variables = len({frozenset(part.variables) for part in parts}) == 1
    if not parts[0].keys and not same_variables:
        files = " and ".join(list(dict.fromkeys(part.file for part in parts))[:2])
        raise InputError(f"{files} have different columns, and no site or time to join them by.")
    return same_variables and (TIME not in parts[0].keys or job.options.site is False)


def _stacked(parts: list[Part]) -> pd.DataFrame:
    frame = pd.concat([part.frame for part in parts], ignore_index=True).drop(columns=INSTRUMENT, errors="ignore")
    return frame.sort_values(parts[0].keys, kind="stable", ignore_index=True) if parts[0].keys else frame


def _with_shared_series(frame: pd.DataFrame, parts: list[Part], job: Job) -> pd.DataFrame:
    series = Merger(parts, job).frame().drop(columns=[*DEGREES, *KILOMETRES], errors="ignore")
    if both := [name for name in series if name in frame and name != TIME]:
        raise InputError(
            f"{parts[0].file} has no site column, and its {both[0]!r} is also in a file that has one. "
            "Add a site column to it, or rename that variable."
        )
    for part in parts:
        job.note(f"{part.file} has no site column: its values were given to every site.")
        job.drop(part.file, part.frame.index[~part.frame[TIME].isin(frame[TIME].unique())], "no site has this time")
    return frame.merge(series, on=TIME, how="left")


def _with_site_list(frame: pd.DataFrame, parts: list[Part], job: Job) -> pd.DataFrame:
    codes, sites = pd.factorize(frame[SITE])
    for part in parts:
        part.frame[SITE] = _matched([part.frame[SITE], *part.aliases], sites)
        job.drop(part.file, part.frame.index[part.frame[SITE].isna()], "no data for this site")
        part.frame = part.frame[part.frame[SITE].notna()]
    listed = Merger(parts, job).frame().set_index(SITE)
    if absent := [site for site in sites if site not in listed.index]:
        problem = f"{parts[0].file} does not list {', '.join(map(repr, absent[:5]))}{', ...' * (len(absent) > 5)}."
        remedy = f"If it has another name there, use {option('rename_sites', 'OLD=NEW')}."
        if listed.empty:
            raise InputError(f"{problem} {remedy}")
        job.note(f"{problem} {remedy}")
    for name, values in listed.reindex(sites).items():
        spread = pd.Series(values.array.take(codes))
        if name in frame and name in DEGREES + KILOMETRES:
            frame[name] = frame[name].fillna(spread)
        else:
            frame[free_name(name, frame, job, reserved=())] = spread
    return frame


def _matched(columns: list[pd.Series], sites: pd.Index) -> pd.Series:
    """The data's name for each listed site, through whichever column of the list finds most of them."""
    folded = pd.Series(sites, index=sites.map(fold))
    folded = folded[~folded.index.duplicated(keep=False)]

    def through(names: pd.Series) -> pd.Series:
        endings = names.str.extract(r"([-_ ][^-_ ]+)$")[0].unique()
        short = names.str.removesuffix(str(endings[0])) if len(endings) == 1 else names  # dongsi_aq
        found = names.where(names.isin(sites))
        for form in (names, short):
            found = found.fillna(form.map(fold).map(folded).mask(lambda site: site.isin(found)))  # noqa: B023
        return found.astype("str")

    return max(map(through, columns), key=pd.Series.nunique)
