"""`seajam sweep`, with classes among the values. libseajam keeps its journal and results."""

import contextlib
import csv
import functools
import itertools
import json
import math
import operator
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from seajam._library import Error, encode, library, take_text
from seajam.cast import KIND_KEYS, Actors, Cast, Settings, source_of, yaml_text
from seajam.connection import SeajamError
from seajam.fingerprint import fingerprint
from seajam.pool import share_out
from seajam.runs import obstacle_to_inline
from seajam.scenario import Name, Scenario
from seajam.session import InlineRun

Row = dict[str, Any]
Axis = tuple[str, list[tuple[str, list[str]]]]  # a key, and each value's label and settings


def _axis(cast: Cast, key: str, values: Iterable[object]) -> Axis:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"`{key}` needs a list of values, not {values!r}")
    owner, _, last = key.rpartition(".")
    labelled = []
    for value in values:
        settings = [cast.setting(key, value)]
        source = source_of(value)
        if last in KIND_KEYS and not source:  # the shipped one is to play, whoever did before
            settings.append(f"{owner}.class=null")
        labelled.append((source.label if source else yaml_text(cast.enlist(value)), settings))
    return key, labelled


def _count_seeds(seeds: int | Sequence[int]) -> tuple[int, Settings]:
    if not isinstance(seeds, Iterable):
        return operator.index(seeds), {}
    if len(seeds) == 0 or any(b != a + 1 for a, b in itertools.pairwise(seeds)):
        raise SeajamError("`seeds` is a count, or seeds that follow one another", 2)
    return len(seeds), {"seed": seeds[0]}


class _Sweep:
    def __init__(self, handle: int, cast: Cast, seeds: int) -> None:
        self._handle, self._cast, self._seeds, self._error = handle, cast, seeds, Error()
        pending = library().seajam_sweep_pending(handle, self._error)
        facts = json.loads(take_text(pending, self._error))
        self._runs: list[int] = facts["runs"]
        self._precedents: dict[int, str] = dict(facts["precedents"])
        self._first_seed = int(facts["first_seed"])
        # One class's option does not trouble another, so that the two can be compared.
        sources = [*cast.by_label.values(), *cast.by_name.values()]
        self._options = {name for source in sources for name in cast.make(source)._option_names()}
        self._scenario = functools.lru_cache(1)(self._open_scenario)

    def _open_scenario(self, setting: int) -> Scenario:
        return Scenario(library().seajam_sweep_scenario(self._handle, setting))

    def check(self, settings: int) -> None:
        for scenario in map(self._scenario, range(settings)):
            self._cast.check_names(scenario)
            if obstacle := obstacle_to_inline(scenario, self._cast):
                raise SeajamError(obstacle, 2)

    def _play(self, run: int) -> str:
        scenario = self._scenario(run // self._seeds)
        seed = (self._first_seed + run % self._seeds) % 2**256
        try:
            parts = self._cast.parts(scenario)
            return InlineRun(scenario, parts, seed, spare_options=self._options).play()
        except Exception:
            print(f"Setting {run // self._seeds} failed with seed {seed}.", file=sys.stderr)
            raise

    def _digests(self, runs: list[int], jobs: int) -> dict[int, str]:
        with contextlib.closing(share_out(self._play, runs, jobs)) as finished:
            return {run: json.loads(summary)["digest"] for run, summary in finished}

    def check_unchanged(self, jobs: int) -> None:
        """A fingerprint cannot see the files that a class reads, so each replays a finished run."""
        witnesses: dict[str, int] = {}
        for run in self._precedents:
            for actor in self._scenario(run // self._seeds).actors:
                if source := self._cast.source_for(actor):
                    witnesses.setdefault(source.label, run)
        digests = self._digests(sorted(set(witnesses.values())), jobs)
        differing = [run for run, digest in digests.items() if digest != self._precedents[run]]
        for run, digest in self._digests(differing, jobs).items():
            if digest == digests[run]:  # else it differs every time, which shows nothing
                names = " or ".join(label for label in witnesses if witnesses[label] == run)
                raise SeajamError(
                    f"a finished run now comes out differently, so something that {names} reads "
                    "has changed, and results never mix; name another folder",
                    2,
                )

    def play(self, jobs: int) -> None:
        error, shows_progress = self._error, sys.stderr.isatty()
        with contextlib.closing(share_out(self._play, self._runs, jobs)) as finished:
            for count, (run, summary) in enumerate(finished, 1):
                if not library().seajam_sweep_record(self._handle, run, summary.encode(), error):
                    raise error.exception()
                if shows_progress:
                    print(f"Sweeping: {count} of {len(self._runs)}", end="\r", file=sys.stderr)
        if shows_progress:
            print("\033[K", end="", file=sys.stderr, flush=True)
        sys.stdout.flush()  # the table follows, from C
        if not library().seajam_sweep_conclude(self._handle, error):
            raise error.exception()


def _read_rows(folder: Path, axes: list[Axis], seeds: int) -> list[Row]:
    keys = [key for key, _ in axes]
    settings = itertools.product(*([label for label, _ in values] for _, values in axes))
    labels = (setting for setting in settings for _ in range(seeds))
    with open(folder / "results.csv", newline="", encoding="utf-8") as file:
        lines = csv.reader(file)
        metrics = next(lines)[len(keys) + 2 :]
        return [
            dict(zip(keys, setting, strict=True))
            | {"seed": int(line[len(keys)]), "digest": line[len(keys) + 1]}
            | {
                m: float(c) if c else None
                for m, c in zip(metrics, line[len(keys) + 2 :], strict=True)
            }
            for setting, line in zip(labels, lines, strict=True)
        ]


def sweep(
    scenario: Name,
    vary: Mapping[str, Iterable[object]],
    seeds: int | Sequence[int],
    out: str | os.PathLike[str],
    settings: Settings | None = None,
    *,
    actors: Actors | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] = (0, 1),
) -> list[Row]:
    """Runs every combination of the values with every seed, on all cores, as `seajam sweep` does.

    The value of a `policy` or a `strategy` may be a class. The same call resumes in `out`. It gives
    the rows of results.csv, or none for one shard of several.
    """
    if jobs is not None and jobs < 1:
        raise SeajamError("`jobs` must be at least 1", 2)
    count, first_seed = _count_seeds(seeds)
    cast = Cast({**(settings or {}), **first_seed}, actors or {}, copies=True)
    axes = [_axis(cast, key, values) for key, values in vary.items()]
    classes = [{name: s.value for name, s in by.items()} for by in (cast.by_label, cast.by_name)]
    request = {"settings": cast.settings, "axes": axes, "guests": fingerprint(classes)}
    numbers = {"seeds": count, "shard": shard[0], "shards": shard[1]}
    error, text = Error(), yaml_text(request | numbers)
    handle = library().seajam_sweep_open(encode(scenario), encode(out), encode(text), error)
    if not handle:
        raise error.exception()
    try:
        opened = _Sweep(handle, cast, count)
        opened.check(math.prod(len(values) for _, values in axes))
        jobs = jobs or len(os.sched_getaffinity(0))
        opened.check_unchanged(jobs)
        opened.play(jobs)
    finally:
        library().seajam_sweep_close(handle)
    return _read_rows(Path(out), axes, count) if shard[1] == 1 else []
