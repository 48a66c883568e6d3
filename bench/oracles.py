"""Compares calsweep's statistics with scikit-learn's and relplot's on synthetic archives."""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import relplot
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

# The margin keeps forecasts away from 0 and 1, where relplot departs from the definition.
ARCHIVES = [
    "--rows 300 --margin 0.1",
    "--rows 20000 --margin 0.1 --slope 0.6",
    "--rows 200000 --margin 0.05 --continuous --shift 0.2",
    "--rows 200000 --margin 0.05 --continuous",
]
TOLERANCES = {"smooth_ece": 1e-3}
EXACT = 1e-8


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/calsweep"))
    program = parser.parse_args().program
    largest: dict[str, float] = {}
    for settings in ARCHIVES:
        with tempfile.TemporaryDirectory() as scratch:
            archive, results = Path(scratch, "archive.h5"), Path(scratch, "results")
            commands: list[list[str | Path]] = [
                ["simulate", "--out", archive, *settings.split()],
                ["analyze", archive, "--out", results, "--bins", "isotonic", "--sweep", "none"],
            ]
            for command in commands:
                subprocess.run([program, *command], check=True, capture_output=True)
            for name, difference in differences(archive, results).items():
                largest[name] = max(largest.get(name, 0), difference)
    for name, difference in largest.items():
        print(f"{name}: differs by at most {difference:.1e}")
    if not all(difference <= TOLERANCES.get(name, EXACT) for name, difference in largest.items()):
        sys.exit("calsweep and its peers disagree")


if __name__ == "__main__":
    main()
