"""Compiled loops over the rows, with the replicates shared among the cores."""

from collections.abc import Callable

import numba
import numpy as np

from speed.peers.job import THREADS, Answer, Array, Cells, Clock, Job, poisson_table

LANES = 128
QUESTIONS_IN_FLOAT32 = 4096  # Sums move to float64 this often, so that counts stay exact.
TABLE = poisson_table()


def one_at_a_time(first_row: Array, column: Array, sum_column: Array, p: Array, out: Array) -> None:
    for replicate in numba.prange(len(out)):
        tally = out[replicate]
        for question in range(len(first_row) - 1):
            weight = np.random.poisson(1.0)
            if weight == 0:
                continue
            for row in range(first_row[question], first_row[question + 1]):
                tally[column[row]] += weight
                if len(sum_column):
                    tally[sum_column[row]] += weight * p[row]


def in_lanes(first_row: Array, column: Array, sum_column: Array, p: Array, out: Array) -> None:
    """The innermost loops run over replicates, so that they compile to SIMD."""
    for batch in numba.prange(len(out) // LANES):
        tally = np.zeros((out.shape[1], LANES), np.float32)
        bits = np.empty(LANES // 4, np.uint64)
        draws = bits.view(np.uint16)
        weights = np.empty(LANES, np.float32)
        questions = len(first_row) - 1
        for question in range(questions):
            for word in range(len(bits)):  # SplitMix64
                z = np.uint64((batch * questions + question) * len(bits) + word + 1)
                z *= np.uint64(0x9E3779B97F4A7C15)
                z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                bits[word] = z ^ z >> np.uint64(31)
            for lane in range(len(weights)):
                weights[lane] = TABLE[draws[lane]]
            for row in range(first_row[question], first_row[question + 1]):
                counts = tally[column[row]]
                for lane in range(len(weights)):
                    counts[lane] += weights[lane]
                if len(sum_column):
                    sums, probability = tally[sum_column[row]], p[row]
                    for lane in range(len(weights)):
                        sums[lane] += weights[lane] * probability
            if (question + 1) % QUESTIONS_IN_FLOAT32 == 0 or question + 1 == questions:
                out[batch * LANES : (batch + 1) * LANES] += tally.T
                tally[:] = 0


def run(name: str, job: Job, loop: Callable[..., None], replicates: int) -> Answer:
    signature = "void(i8[::1], i4[::1], i4[::1], f4[::1], f8[:, ::1])"
    compiled = numba.njit(signature, parallel=True, fastmath=True)(loop)
    clock = Clock()
    cells = Cells(job)
    sum_column = cells.cell + 2 * cells.count if cells.values is None else cells.cell[:0]
    probability = cells.probability.astype(np.float32)
    tallies = np.zeros((replicates, cells.width))
    with clock.scaled_by(job.replicates / replicates):
        compiled(cells.first_row, cells.column, sum_column, probability, tallies)
    return cells.answer(name, job, clock, tallies)


def plain(job: Job) -> Answer:
    return run("Numba loop", job, one_at_a_time, 32 * THREADS)


def tuned(job: Job) -> Answer:
    return run("Numba loop, SIMD over replicates", job, in_lanes, 4 * LANES * THREADS)
