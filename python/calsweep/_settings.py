"""The program's one table of settings, by keyword."""

from typing import NamedTuple

from calsweep import _native


class Setting(NamedTuple):
    option: str
    default: object
    section: str
    form: str
    help: str

    @property
    def keyword(self) -> str:
        return self.option.replace("-", "_")

    @property
    def is_flag(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def is_list(self) -> bool:
        return isinstance(self.default, list) or "," in self.form

    @property
    def names_columns(self) -> bool:
        return self.form.startswith(("NAME", "COL")) and self.option != "encoding"


SETTINGS = {setting.keyword: setting for setting in map(Setting._make, _native.settings())}
