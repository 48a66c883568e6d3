"""A float32 matrix product of replicate weights and per-question sums."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from speed.peers.job import THREADS, Answer, Array, Cells, Clock, Job, poisson_table

TIMED = 256
QUESTIONS_IN_BLOCK = 4096


def blocks(cells: Cells) -> list[tuple[int, int]]:
    starts = range(0, cells.questions, QUESTIONS_IN_BLOCK)
    return [(start, min(start + QUESTIONS_IN_BLOCK, cells.questions)) for start in starts]


def plain(job: Job) -> Answer:
    """NumPy draws the weights, and BLAS uses every core."""
    clock = Clock()
    cells = Cells(job)
    random = np.random.default_rng(0)
    tallies = np.zeros((TIMED, cells.width))
    for first, end in blocks(cells):
        sums = cells.per_question(first, end)
        with clock.scaled_by(job.replicates / TIMED):
            tallies += random.poisson(1, (TIMED, end - first)).astype(np.float32) @ sums
    return cells.answer("NumPy BLAS product", job, clock, tallies)


def tuned(job: Job) -> Answer:
    """Weights come from a table of 16-bit draws, and each core draws and multiplies its own."""
    clock = Clock()
    cells = Cells(job)
    table = poisson_table().astype(np.float32)
    streams = [np.random.SFC64(seed) for seed in range(THREADS)]
    each = TIMED // 2

    def product(stream: np.random.SFC64, sums: Array) -> Array:
        bits = np.asarray(stream.random_raw(each * len(sums) // 4)).view(np.uint16)
        return np.asarray(table.take(bits, mode="wrap").reshape(each, -1) @ sums)

    tallies = np.zeros((each * THREADS, cells.width))
    with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
        for first, end in blocks(cells):
            sums = cells.per_question(first, end)
            with clock.scaled_by(job.replicates / len(tallies)):
                tallies += np.concatenate(list(pool.map(product, streams, [sums] * THREADS)))
    return cells.answer("NumPy BLAS product, weights by table", job, clock, tallies)
