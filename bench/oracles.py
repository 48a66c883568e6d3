"""Compares calsweep's statistics with those of its peers, on synthetic archives."""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import calibration
import h5py
import numpy as np
import relplot
from model_diagnostics.calibration import compute_bias
from model_diagnostics.scoring import SquaredError, decompose
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

# The margin keeps forecasts away from 0 and 1, where relplot departs from the definition.
ARCHIVES = [
    "--rows 300 --margin 0.1",
    "--rows 20000 --margin 0.1 --slope 0.6",
    "--rows 200000 --margin 0.05 --continuous --shift 0.2",
    "--rows 200000 --margin 0.05 --continuous",
]
INTERPOLATED = {"smooth_ece": 1e-3, "temperature": 1e-4}


def tolerance(name: str) -> float:
    return INTERPOLATED.get(name, 1e-6 if name.startswith("weighted") else 1e-8)


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as text:
        return list(csv.DictReader(text))


def differences(archive: Path, results: Path) -> dict[str, float]:
    with h5py.File(archive) as file:
        p, y = np.round(file["probability"][:], 9), file["outcome"][:]
    fit = IsotonicRegression().fit_transform(p, y)
    fitted_brier = brier_score_loss(y, fit)
    expected = {
        "brier": brier_score_loss(y, p),
        "log_score": log_loss(y, p),
        "auc": roc_auc_score(y, p),
        "mcb": brier_score_loss(y, p) - fitted_brier,
        "dsc": y.var() - fitted_brier,
        "smooth_ece": relplot.smECE(p, y),
    }
    found = rows_of(results / "slices.csv")[0]
    bins = rows_of(results / "bins.csv")
    uppers, rates = (np.array([float(b[name]) for b in bins]) for name in ("upper", "event_rate"))
    return {
        **{name: abs(float(found[name]) - value) for name, value in expected.items()},
        "isotonic fit": float(np.abs(rates[np.searchsorted(uppers, p)] - fit).max()),
    }


def weighted_differences(archive: Path, results: Path) -> dict[str, float]:
    with h5py.File(archive) as file:
        p, y, w = np.round(file["probability"][:], 9), file["outcome"][:], file["weight"][:]
    parts = decompose(y.astype(float), p, w, scoring_function=SquaredError())
    expected = {
        "brier": parts["score"][0],
        "mcb": parts["miscalibration"][0],
        "dsc": parts["discrimination"][0],
        "uncertainty": parts["uncertainty"][0],
        "mean_gap": -compute_bias(y.astype(float), p, weights=w)["bias_mean"][0],
        "log_score": log_loss(y, p, sample_weight=w),
        "auc": roc_auc_score(y, p, sample_weight=w),
    }
    found = rows_of(results / "slices.csv")[0]
    gaps = {f"weighted {name}": abs(float(found[name]) - own) for name, own in expected.items()}
    for row in rows_of(results / "bins.csv"):
        inside = (p > float(row["lower"])) & (p <= float(row["upper"]))
        if inside.any():
            gap = abs(float(row["event_rate"]) - np.average(y[inside], weights=w[inside]))
            gaps["weighted rates"] = max(gaps.get("weighted rates", 0), gap)
    return gaps


def add_weights(archive: Path) -> None:
    """Across twelve orders of magnitude."""
    with h5py.File(archive, "a") as file:
        file["weight"] = 10 ** np.random.default_rng(0).uniform(-6, 6, len(file["outcome"]))


def class_differences(program: Path, scratch: Path) -> dict[str, float]:
    """Of an overconfident classifier with five classes."""
    random = np.random.default_rng(0)
    truth = random.dirichlet(np.ones(5), 20_000)
    labels = random.multinomial(1, truth).argmax(axis=1)
    said = truth**1.5 / (truth**1.5).sum(axis=1, keepdims=True)
    with h5py.File(scratch / "classes.h5", "w") as file:
        file["probability"], file["outcome"] = said, labels
    gaps = {}
    for name, mode, options in (
        ("top-label ECE", "top-label", "--classes top"),
        ("class-wise ECE", "marginal", "--classes each --by class"),
    ):
        job = f"analyze classes.h5 --out {mode} --bins width:15 --sweep none {options}"
        subprocess.run([program, *job.split()], cwd=scratch, check=True, capture_output=True)
        whole, *classes = (float(row["ece"]) for row in rows_of(scratch / mode / "rules.csv"))
        expected = calibration.get_ece(said, labels, num_bins=15, mode=mode)
        gaps[name] = abs(np.mean(classes or [whole]) - expected)
    return gaps


def logit_differences(program: Path, scratch: Path) -> dict[str, float]:
    """Of weighted logits of 50 classes, which are 1.7 times too sharp."""
    random = np.random.default_rng(1)
    logits, weights = random.normal(0, 3, (5000, 50)), random.lognormal(size=5000)
    labels = (logits / 1.7 + random.gumbel(size=logits.shape)).argmax(axis=1)
    with h5py.File(scratch / "logits.h5", "w") as file:
        file["probability"], file["outcome"], file["weight"] = logits, labels, weights
    job = "analyze logits.h5 --out logits --scale logit --classes top --weight weight --recalibrate"
    subprocess.run([program, *job.split()], cwd=scratch, check=True, capture_output=True)

    def loss(temperature: float) -> float:
        return float(log_loss(labels, softmax(logits / temperature, 1), sample_weight=weights))

    expected = {
        "class_brier": brier_score_loss(labels, softmax(logits, 1), sample_weight=weights),
        "class_log_score": loss(1),
        "temperature": minimize_scalar(loss, (1, 2), tol=1e-10).x,
    }
    found = rows_of(scratch / "logits/recalibration_final.csv")[-1]
    found |= rows_of(scratch / "logits/slices.csv")[0]
    return {name: abs(float(found[name]) - value) for name, value in expected.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/calsweep"))
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        largest = class_differences(program, Path(scratch))
        largest |= logit_differences(program, Path(scratch))
    for settings in ARCHIVES:
        with tempfile.TemporaryDirectory() as scratch:
            archive, results = Path(scratch, "archive.h5"), Path(scratch, "results")
            simulate = [program, "simulate", "--out", archive, *settings.split()]
            subprocess.run(simulate, check=True, capture_output=True)
            add_weights(archive)
            for options, check in (
                ("--bins isotonic", differences),
                ("--weight weight", weighted_differences),
            ):
                job = [program, "analyze", archive, "--out", results, "--force", "--sweep", "none"]
                subprocess.run([*job, *options.split()], check=True, capture_output=True)
                for name, difference in check(archive, results).items():
                    largest[name] = max(largest.get(name, 0), difference)
    for name, difference in largest.items():
        print(f"{name}: differs by at most {difference:.1e}")
    if not all(difference <= tolerance(name) for name, difference in largest.items()):
        sys.exit("calsweep and its peers disagree")


if __name__ == "__main__":
    main()
