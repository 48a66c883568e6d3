"""The rules that calls into the program keep with other threads, with forks and with the exit."""

import atexit
import contextlib
import os
import threading
import time
from collections.abc import Iterator

from calsweep import _native


class Calls:
    file_lock = threading.RLock()  # libhdf5 need not be built for threads.
    running: set[object] = set()
    exiting_thread: threading.Thread | None = None

    @classmethod
    def forget_parents(cls) -> None:
        cls.file_lock, cls.running = threading.RLock(), set()

    @classmethod
    def end_all(cls) -> None:
        """Python ends daemon threads where they stand, which C++ does not survive."""
        cls.exiting_thread = threading.current_thread()
        _native.set_exiting(True)
        while cls.running:
            time.sleep(0.01)
        _native.set_exiting(False)  # A later exit handler may still make calls.


os.register_at_fork(after_in_child=Calls.forget_parents)
atexit.register(Calls.end_all)


@contextlib.contextmanager
def native_call(touches_files: bool) -> Iterator[None]:
    """Calls that touch files take turns."""
    call = object()
    Calls.running.add(call)
    try:
        with Calls.file_lock if touches_files else contextlib.nullcontext():
            if Calls.exiting_thread not in (None, threading.current_thread()):
                raise SystemExit  # It ends a thread without a word.
            yield
    finally:
        Calls.running.discard(call)
