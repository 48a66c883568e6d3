"""Errors and warnings, in which the command's options become keywords."""

import re
import warnings
from collections.abc import Iterable

from calsweep._settings import SETTINGS


class InputError(ValueError):
    """The data or a keyword is wrong. The message says what, where, and what to do."""


class MachineError(RuntimeError):
    """The machine failed: no GPU, no memory, a full disk."""


class Notice(UserWarning):
    """A doubt about the data, or a choice that was made for you."""


class KeywordError(InputError, TypeError):
    """A keyword does not exist, or cannot take a value of that type."""


DERIVED_INSTEAD = re.compile(r"--derive '([^']*)' --([a-z]+) (\w+)")
QUOTED_OR_OPTION = re.compile(r'"[^"]*"|(?<![\w/-])--([a-z]+(?:-[a-z]+)*)( [a-z]+\b(?!:))?')


def in_keywords(message: str) -> str:
    """Turns `--invalid skip` into `invalid="skip"`, and leaves quoted text alone."""

    def reworded(match: re.Match[str]) -> str:
        keyword, next_word = (match[1] or "").replace("-", "_"), match[2] or ""
        if keyword == "method":
            return f'method="{next_word.strip()}"'
        if keyword not in SETTINGS:
            return match[0]
        if SETTINGS[keyword].is_flag:
            return f"{keyword}=True{next_word}"
        if next_word.strip() in SETTINGS[keyword].form.split("|"):
            return f'{keyword}="{next_word.strip()}"'
        return f"`{keyword}`{next_word}"

    message = DERIVED_INSTEAD.sub(r"derive='\1', \2='\3'", message)
    return QUOTED_OR_OPTION.sub(reworded, message)


def warn_caller(notices: Iterable[str]) -> None:
    """Call it from a public function."""
    for notice in notices:
        warnings.warn(in_keywords(notice), Notice, stacklevel=3)
