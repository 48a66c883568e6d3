"""Usage: python -m speed.peers PEER ARCHIVE RULE,... REPLICATES. Prints the answer as JSON."""

import dataclasses
import importlib
import json
import sys

from speed.peers.job import Job

# Only the chosen peer's library need be installed.
PEERS = {
    "blas": ("with_blas", "plain"),
    "blas-tuned": ("with_blas", "tuned"),
    "numpy-by-bin": ("by_bin", "in_numpy"),
    "torch-by-bin": ("by_bin", "in_torch"),
    "numba": ("with_numba", "plain"),
    "numba-tuned": ("with_numba", "tuned"),
    "sklearn": ("with_sklearn", "resampled"),
    "sklearn-once": ("with_sklearn", "once"),
    "torch": ("with_torch", "on_device"),
}

if __name__ == "__main__":
    name, archive, rules, replicates = sys.argv[1:]
    module, function = PEERS[name]
    peer = getattr(importlib.import_module(f"speed.peers.{module}"), function)
    print(json.dumps(dataclasses.asdict(peer(Job(archive, rules.split(","), int(replicates))))))
