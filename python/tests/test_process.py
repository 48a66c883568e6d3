"""Signals, threads and forks. What could hang runs in a process of its own."""

import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import QUICK, STUDY, assert_same_tables

import calsweep

PREAMBLE = """
import calsweep, numpy as np, sys, warnings
warnings.simplefilter("ignore", calsweep.Notice)
random = np.random.default_rng(0)
p = random.random(200_000)
data = {"probability": p, "outcome": random.random(len(p)) < p, "question": np.arange(len(p))}
QUICK = {"replicates": 200, "sweep": "none", "threads": 2, "device": "cpu"}
ENDLESS = QUICK | {"replicates": 1_000_000, "by": np.arange(len(p)) % 500, "sweep": "width:2..60"}
"""
PATIENCE = 300


def python(script):
    return [sys.executable, "-c", PREAMBLE + textwrap.dedent(script)]


def output_of(script):
    run = subprocess.run(python(script), capture_output=True, text=True, timeout=PATIENCE)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_progress_is_shown_and_ctrl_c_stops_the_run_and_leaves_no_folder(tmp_path):
    script = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.modules["ipykernel"] = sys  # A notebook is shown progress sooner than a log.
        try:
            calsweep.analyze(data, out="results", **ENDLESS)
        except KeyboardInterrupt:
            print(calsweep.analyze(data, **QUICK).slices["rows"][0])
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(python(script), cwd=tmp_path, **pipes) as child:
        try:
            assert child.stderr.read(11) == b"\rcalsweep: "
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=PATIENCE)[0] == b"200000\n"
        finally:
            child.kill()
    assert not list(tmp_path.iterdir())


def test_other_threads_run_meanwhile():
    script = """
        import os, threading
        native, started = calsweep._native.analyze, threading.Event()

        def announced(*arguments, **keywords):
            started.set()
            return native(*arguments, **keywords)

        def bystander():
            started.wait()
            print("ran", flush=True)
            os._exit(0)

        sys.setswitchinterval(1000)  # Only a thread that lets go of the GIL then loses it.
        calsweep._native.analyze = announced
        threading.Thread(target=bystander).start()
        calsweep.analyze(data, progress=False, **ENDLESS)
        os._exit(1)
    """
    assert output_of(script) == "ran\n"


@pytest.mark.parametrize("keywords", ["ENDLESS", "QUICK"])
def test_python_exits_cleanly_while_a_daemon_thread_analyzes(keywords):
    script = f"""
        import threading, time

        def work():
            while True:
                calsweep.analyze(data, progress=False, **{keywords})

        threading.Thread(target=work, daemon=True).start()
        time.sleep(1)
    """
    run = subprocess.run(python(script), capture_output=True, text=True, timeout=PATIENCE)
    assert (run.returncode, run.stderr) == (0, "")


def test_a_forked_child_works_after_its_parent_used_threads():
    script = """
        import multiprocessing

        def in_child(_):
            return calsweep.analyze(data, **QUICK)

        parent = calsweep.analyze(data, **QUICK)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            children = pool.map(in_child, range(2))
        print([(str(child) == str(parent), child.run["threads"]) for child in children])
    """
    assert output_of(script) == "[(True, 2), (True, 2)]\n"


def test_threads_can_analyze_at_once():
    def analyzed(seed):
        arrays = {"probability": [0.2, 0.6] * 500, "outcome": [0, 1, 1, 0, 0] * 200}
        return calsweep.analyze(STUDY if seed % 2 else arrays, seed=seed, **QUICK)

    with ThreadPoolExecutor(4) as pool:
        for seed, r in enumerate(pool.map(analyzed, range(8))):
            assert_same_tables(r, analyzed(seed))


def test_no_optional_library_is_imported():
    script = """
        r = calsweep.analyze(data, **QUICK)
        str(r), r._repr_html_(), r.bins._repr_html_(), r.bins.__arrow_c_stream__()
        print({"pandas", "polars", "pyarrow", "matplotlib", "torch"} & set(sys.modules))
    """
    assert output_of(script) == "set()\n"
