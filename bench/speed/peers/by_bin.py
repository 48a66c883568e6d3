"""A wide sweep over few clusters, as a float32 product of weights and each cluster's sums by bin.

Each replicate gets every rule's ECE, and every bin's rate goes into its variance.
"""

from typing import Any

import numpy as np

from speed.peers.job import Answer, Array, Cells, Clock, Job

TIMED = 2560


class BinSums:
    """A row for each cluster, and a column for each bin of each rule."""

    def __init__(self, job: Job) -> None:
        self.cells = cells = Cells(job)
        tallies = cells.per_question(0, cells.questions).astype(np.float64)
        prefixes = cells.prefixes(tallies)
        lows = np.concatenate([bounds[:-1] for bounds in cells.bounds])
        highs = np.concatenate([bounds[1:] for bounds in cells.bounds])
        by_bin = (prefixes[:, :, highs] - prefixes[:, :, lows]).astype(np.float32)
        self.counts, self.events, self.residuals = np.ascontiguousarray(by_bin)
        self.firsts = np.cumsum([0, *(len(bounds) - 1 for bounds in cells.bounds)])
        self.rates, self.eces = (each[0] for each in cells.rates_and_eces(tallies.sum(0)[None]))

    def answer(self, name: str, job: Job, clock: Clock, primary_rates: Array, timed: int) -> Answer:
        return Answer(
            name=name,
            seconds=clock.seconds(),
            timed_on=f"{timed:,} of {job.replicates:,} replicates",
            rates=self.rates.tolist(),
            eces=self.eces.tolist(),
            rate_errors=primary_rates.std(axis=0, ddof=1).tolist(),
            replicates=len(primary_rates),
        )


def in_numpy(job: Job) -> Answer:
    clock, random = Clock(), np.random.default_rng(0)
    sums, block = BinSums(job), 64
    moments = np.zeros((2, sums.firsts[-1]), np.float32)
    eces, primary_rates = [], []
    with clock.scaled_by(job.replicates / TIMED):
        for _ in range(TIMED // block):
            weights = random.poisson(1, (block, len(sums.counts))).astype(np.float32)
            counts = weights @ sums.counts
            errors = np.add.reduceat(np.abs(weights @ sums.residuals), sums.firsts[:-1], axis=1)
            eces.append(errors / counts[:, : sums.firsts[1]].sum(axis=1, keepdims=True))
            rates = weights @ sums.events / np.maximum(counts, 1)
            moments += rates.sum(axis=0), np.einsum("ij,ij->j", rates, rates)
            primary_rates.append(rates[:, : sums.firsts[1]].copy())
    return sums.answer("NumPy product by bin", job, clock, np.concatenate(primary_rates), TIMED)


def in_torch(job: Job, device: str = "cuda") -> Answer:
    import torch

    def placed(values: Array) -> Any:
        return torch.from_numpy(values).to(device)

    (placed(np.ones((8, 8), np.float32)) @ placed(np.ones((8, 8), np.float32))).cpu()  # Warms up.
    clock = Clock()
    sums, block = BinSums(job), 8192
    counts_of, events_of, residuals_of = map(placed, (sums.counts, sums.events, sums.residuals))
    rule_of_bin = placed(np.repeat(np.arange(len(job.rules)), np.diff(sums.firsts)))
    moments = torch.zeros((2, len(rule_of_bin)), device=device)
    eces = torch.zeros((job.replicates, len(job.rules)), device=device)
    primary_rates = []
    for errors in eces.split(block):
        weights = torch.poisson(torch.ones((len(errors), len(counts_of)), device=device))
        counts = weights @ counts_of
        errors.index_add_(1, rule_of_bin, (weights @ residuals_of).abs_())
        errors.div_(counts[:, : sums.firsts[1]].sum(dim=1, keepdim=True))
        rates = (weights @ events_of).div_(counts.clamp_(min=1))
        primary_rates.append(rates[:, : sums.firsts[1]].clone())
        moments[0] += rates.sum(dim=0)
        moments[1] += rates.square_().sum(dim=0)
    first_rates = torch.cat(primary_rates)[:TIMED].cpu().numpy()
    return sums.answer("PyTorch product by bin", job, clock, first_rates, job.replicates)
