"""scikit-learn's calibration_curve."""

import numpy as np
from sklearn.calibration import calibration_curve

from speed.peers.job import Answer, Array, Clock, Job

TIMED_RULES = 4


def event_rates(rule: str, outcome: Array, probability: Array) -> list[float]:
    kind, count = rule.split(":")
    strategy = "uniform" if kind == "width" else "quantile"
    return list(calibration_curve(outcome, probability, n_bins=int(count), strategy=strategy)[0])


def once(job: Job) -> Answer:
    clock = Clock()
    rates = event_rates(job.rules[0], *job.read("outcome", "probability"))
    return Answer("scikit-learn, one table, no bootstrap", clock.seconds(), "all of it", rates)


def resampled(job: Job) -> Answer:
    clock = Clock()
    outcome, probability, question = job.read("outcome", "probability", "question")
    rates = event_rates(job.rules[0], outcome, probability)
    questions = int(question.max()) + 1
    with clock.scaled_by(job.replicates):
        draws = np.random.default_rng(0).integers(questions, size=questions)
        copies = np.bincount(draws, minlength=questions)[question]
        outcome, probability = np.repeat(outcome, copies), np.repeat(probability, copies)
    step = max(len(job.rules) // TIMED_RULES, 1)
    rules = job.rules[step // 2 :: step]
    with clock.scaled_by(job.replicates * len(job.rules) / len(rules)):
        for rule in rules:
            event_rates(rule, outcome, probability)
    timed_on = f"1 of {job.replicates:,} replicates, {len(rules)} of {len(job.rules)} rules"
    return Answer("scikit-learn in a loop", clock.seconds(), timed_on, rates)
