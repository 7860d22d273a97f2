"""Hands a scenario and its overrides to the library, and says where in them an error is."""

import itertools
import os
import re
from collections.abc import Mapping
from typing import Any, Union

from ._document import Document
from ._library import AnyPath, Handle, c_text, call, lib

Scenario = Union[Mapping[str, Any], AnyPath]

_DICT_NAME = "<dict>"
_DICT_LOCATION = re.compile(rf"{_DICT_NAME}(?::(\d+))?(?::\d+)?")


def examples() -> list[str]:
    """The names of the built-in scenarios."""
    names = map(lib.flitsim_example_name, itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


class Source:
    """A scenario with its overrides, as they were when it was made."""

    def __init__(self, scenario: Scenario, overrides: Mapping[str, object]) -> None:
        if not isinstance(scenario, (Mapping, str, os.PathLike)):
            raise TypeError(f"scenario is {scenario!r}; give a dict, a path or an example's name")
        if not isinstance(overrides, Mapping):
            raise TypeError(f"overrides is {overrides!r}; give a dict, as in {{'seed': 2}}")
        self._scenario = Document(scenario) if isinstance(scenario, Mapping) else scenario
        self._overrides = {path: Document(value, path) for path, value in overrides.items()}

    def make_setup(self, setup: Handle) -> None:
        """The caller frees `setup`, even after an exception."""
        scenario = self._scenario
        if isinstance(scenario, Document):
            call(lib.flitsim_setup_from_text, scenario.text(), c_text(_DICT_NAME), setup)
        elif isinstance(scenario, str) and not (set(scenario) & set("./") or _is_file(scenario)):
            call(lib.flitsim_setup_from_example, c_text(scenario), setup)
        else:
            call(lib.flitsim_setup_from_file, c_text(scenario), setup)
        for path, value in self._overrides.items():
            call(lib.flitsim_setup_set, setup, c_text(path), value.text(" "))

    def name_keys(self, text: str) -> str:
        """Puts a key's path for each line of the YAML of a dictionary, which the user never saw."""
        if not isinstance(self._scenario, Document):
            return text
        document = self._scenario
        return _DICT_LOCATION.sub(lambda found: document.path_on(int(found[1] or 1)), text)

    def locate(self, location: str) -> str:
        """An error's location, in the terms of what the user gave."""
        if location.startswith("--trace "):
            return "trace"
        setting = re.match(r"--set ([^=]*)=", location)
        return setting[1] if setting else self.name_keys(location)


def _is_file(name: str) -> bool:
    return os.path.exists(name) and not os.path.isdir(name)
