"""What the peers share: the job, its reduction to cells, and the answer."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TICKS = 10**9
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Job:
    archive: str
    rules: list[str]  # The primary first.
    replicates: int

    def read(self, *columns: str) -> list[Array]:
        with h5py.File(self.archive) as file:
            return [file[column][:] for column in columns]


@dataclass
class Answer:
    name: str
    seconds: float
    timed_on: str
    rates: list[float]
    eces: list[float] = field(default_factory=list)
    rate_errors: list[float] = field(default_factory=list)
    replicates: int = 0


class Clock:
    """Wall time from its making, in which a sample of the work counts as the whole."""

    def __init__(self) -> None:
        self.start = time.perf_counter()

    @contextmanager
    def scaled_by(self, factor: float) -> Iterator[None]:
        begin = time.perf_counter()
        yield
        self.start -= (time.perf_counter() - begin) * (factor - 1)

    def seconds(self) -> float:
        return time.perf_counter() - self.start


def poisson_table() -> Array:
    """Poisson(1) by inversion of 16 random bits."""
    chances = np.exp(-1) / np.cumprod([1, *range(1, 12)])
    return np.searchsorted(np.cumsum(chances), (np.arange(65536) + 0.5) / 65536).astype(np.uint8)


def inner_edges(rule: str, sorted_ticks: Array) -> Array:
    kind, count = rule.split(":")
    steps = np.arange(1, int(count))
    if kind == "width":
        return np.asarray(np.rint(steps * TICKS / int(count)), dtype=np.int32)
    return np.unique(sorted_ticks[(len(sorted_ticks) - 1) * steps // int(count)])


class Cells:
    """The rows in order of question, each in a cell between the cuts of all the rules.

    A tally has a column for each cell and outcome. If some cell holds several probabilities, it
    also has one for each cell's sum of them.
    """

    def __init__(self, job: Job) -> None:
        probability, outcome, question = job.read("probability", "outcome", "question")
        ticks = np.rint(probability * TICKS).astype(np.int32)
        sorted_ticks = np.sort(ticks)
        edges = [inner_edges(rule, sorted_ticks) for rule in job.rules]
        cuts = np.unique(np.concatenate([*edges, [TICKS]]))
        ends = np.unique(np.searchsorted(sorted_ticks, cuts, side="right"))
        ends = ends[ends > 0]
        highest, lowest = sorted_ticks[ends - 1], sorted_ticks[np.r_[0, ends[:-1]]]
        self.count = len(highest)
        self.values = highest / TICKS if np.array_equal(lowest, highest) else None
        self.width = self.count * (3 if self.values is None else 2)
        self.bounds = [
            np.unique(np.r_[0, np.searchsorted(highest, inner, side="right"), self.count])
            for inner in edges
        ]
        # One sort of packed keys is much faster than an argsort.
        keys = np.sort(question.astype(np.int64) << 31 | ticks << 1 | outcome)
        ticks = (keys >> 1 & (2**30 - 1)).astype(np.int32)
        self.question = keys >> 31
        self.cell = np.searchsorted(highest, ticks).astype(np.int32)
        self.column = (self.cell + self.count * (keys & 1)).astype(np.int32)
        self.probability = ticks / TICKS
        self.questions = int(self.question[-1]) + 1
        self.first_row = np.r_[0, np.cumsum(np.bincount(self.question))]

    def per_question(self, first: int, end: int) -> Array:
        """The float32 tallies of some questions, a row for each."""
        rows = slice(self.first_row[first], self.first_row[end])
        sums = np.zeros((end - first) * self.width, np.float32)
        offset = (self.question[rows] - first) * self.width
        np.add.at(sums, offset + self.column[rows], np.float32(1))
        if self.values is None:
            places = offset + 2 * self.count + self.cell[rows]
            np.add.at(sums, places, self.probability[rows].astype(np.float32))
        return sums.reshape(-1, self.width)

    def prefixes(self, tallies: Array) -> Array:
        """For each row of tallies, the counts, events and residuals before each cell."""
        misses, events, forecast = np.split(tallies, [self.count, 2 * self.count], axis=1)
        counts = misses + events
        if self.values is not None:
            forecast = counts * self.values
        parts = np.stack([counts, events, events - forecast])
        return np.pad(np.cumsum(parts, axis=2), [(0, 0), (0, 0), (1, 0)])

    def rates_and_eces(self, tallies: Array) -> tuple[Array, Array]:
        """For each row of tallies, the primary rule's event rates and every rule's ECE."""
        prefix = self.prefixes(tallies)
        binned = [np.diff(prefix[:, :, bounds], axis=2) for bounds in self.bounds]
        eces = [np.abs(excess).sum(axis=1) / count.sum(axis=1) for count, _, excess in binned]
        return binned[0][1] / binned[0][0], np.stack(eces, axis=1)

    def answer(self, name: str, job: Job, clock: Clock, tallies: Array) -> Answer:
        """Finishes the job from the tallies of the replicates that were timed."""
        sample = np.bincount(self.column, minlength=2 * self.count).astype(np.float64)
        if self.values is None:
            sample = np.r_[sample, np.bincount(self.cell, self.probability)]
        rates, eces = self.rates_and_eces(sample[None])
        with clock.scaled_by(job.replicates / len(tallies)):
            errors = self.rates_and_eces(tallies.astype(np.float64))[0].std(axis=0, ddof=1)
        return Answer(
            name=name,
            seconds=clock.seconds(),
            timed_on=f"{len(tallies):,} of {job.replicates:,} replicates",
            rates=rates[0].tolist(),
            eces=eces[0].tolist(),
            rate_errors=errors.tolist(),
            replicates=len(tallies),
        )
