"""The entry point."""

from __future__ import annotations

import inspect
import itertools
import os
import sys
import textwrap
from typing import TYPE_CHECKING

from calsweep import _native
from calsweep._calls import native_call
from calsweep._errors import in_keywords, warn_caller
from calsweep._request import Request
from calsweep._results import Results
from calsweep._settings import SETTINGS

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from calsweep._keywords import Keywords

ROUTINE_NOTICE = "Using the CPU: the job is too small"
CLEAR_TO_END = "\x1b[K"


def analyze(
    data: object = None,
    *,
    plan: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **keywords: Unpack[Keywords],
) -> Results:
    """Tells whether forecasts are calibrated, as `calsweep analyze` does.

        analyze(frame, probability="p", outcome="y", question="market_id", by="model")
        analyze(probability=p, outcome=y, weight=stake)

    `data` is a pandas or polars frame, an Arrow table, a dict of columns, a path, or a list of
    these. A keyword that names a column also takes the column itself: an array, a tensor, a Series
    or a list. `plan` is a TOML file of settings, and is held to its lock. A run of more than a
    moment shows its `progress` on stderr.

    The other keywords are the command's options; None leaves one at its default. Raises InputError
    or MachineError, and warns with Notice.
    """
    request = Request(data, keywords, SETTINGS)
    request.touches_files |= plan is not None
    in_notebook = "ipykernel" in sys.modules
    shows = progress and sys.stderr is not None

    def show(text: str) -> None:
        if in_notebook:  # It goes back to the start of a line, but cannot clear it.
            latest = text.replace(CLEAR_TO_END, "").rpartition("\r")[2]
            text = f"\r{latest:60}"
        sys.stderr.write(text)
        sys.stderr.flush()

    with native_call(request.touches_files):
        held = _native.analyze(
            request.forecasts,
            request.questions,
            request.options,
            plan,
            show if shows else None,
            redraws=shows and (in_notebook or sys.stderr.isatty()),
        )
    results = Results(held)
    notices = [text for text in results.run["notices"] if not text.startswith(ROUTINE_NOTICE)]
    if failed := results.run["failed_slices"]:
        notices.append(f"Slices that meet --fail-if: {len(failed)}. The first is {failed[0]}.")
    warn_caller(notices)
    return results


def keyword_help() -> str:
    lines = []
    for section, settings in itertools.groupby(SETTINGS.values(), lambda s: s.section):
        lines += ["", section]
        for setting in settings:
            text = f"{setting.keyword}: {in_keywords(OWN_HELP.get(setting.option, setting.help))}"
            lines += textwrap.wrap(text, 92, initial_indent="  ", subsequent_indent="      ")
    return "\n".join(lines)


def listed_signature() -> inspect.Signature:
    """With every keyword, for a notebook's completion."""
    *own, _ = (
        p.replace(annotation=p.empty) for p in inspect.signature(analyze).parameters.values()
    )
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, setting in SETTINGS.items()
        for default in [None if setting.default in ("", []) else setting.default]
    ]
    return inspect.Signature(own + keywords, return_annotation=Results)


OWN_HELP = {
    "out": "Also save the results in this folder.",
    "fail-if": 'Warn of slices that meet this condition, and list them in run["failed_slices"].',
    "checkpoint": "Save progress in this folder, and go on from it if it is there.",
}
analyze.__doc__ = f"{inspect.getdoc(analyze)}\n{keyword_help()}"
analyze.__signature__ = listed_signature()  # type: ignore[attr-defined]
