"""Starts the wheel's `calsweep` program, without the time that importing the module takes."""

import os
import signal
import sys


def main() -> None:
    packages = os.path.dirname(os.path.dirname(__file__))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too.
    os.execv(os.path.join(packages, "calsweep", "bin", "calsweep"), ["calsweep", *sys.argv[1:]])
