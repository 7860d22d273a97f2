"""Writes Python data as YAML, and remembers which key is on which line."""

import numbers
import os
import re
from collections.abc import Iterator, Mapping, Sequence

from ._errors import ScenarioError

Line = tuple[str, str]  # the path of its key, and its text


def _quoted(text: str) -> str:
    # Not json.dumps(): YAML does not know its surrogate pairs.
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{ord(found[0]):08x}", text) + '"'


def _scalar(value: object, path: str) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, (str, os.PathLike)):
        return _quoted(os.fsdecode(value))
    if isinstance(value, (bytes, bytearray)):
        return _quoted(value.hex())
    raise ScenarioError(
        f"found a value of type {type(value).__name__}; give a str, a number, a list or a dict",
        path,
    )


def _lines(value: object, path: str, key: str, parents: tuple[int, ...]) -> Iterator[Line]:
    """A map or a list opens on the line of its key."""
    if id(value) in parents:
        raise ScenarioError("this value holds itself", path)
    if isinstance(value, Mapping):
        brackets = "{}"
        members = [(name, f"{_scalar(name, path)}: ", member) for name, member in value.items()]
    elif isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray)):
        brackets = "[]"
        members = [(index, "", member) for index, member in enumerate(value)]
    else:
        yield path, key + _scalar(value, path)
        return
    yield path, key + brackets[0]
    for index, (name, member_key, member) in enumerate(members):
        inner = f"{path}.{name}" if path else str(name)
        yield from _lines(member, inner, "," * (index > 0) + member_key, (*parents, id(value)))
    yield path, brackets[1]


class Document:
    """`value` as YAML. `path` is where it stands in a scenario, or "" if it is one."""

    def __init__(self, value: object, path: str = "") -> None:
        self._paths, self._texts = zip(*_lines(value, path, "", ()))

    def text(self, line_end: str = "\n") -> bytes:
        return line_end.join(self._texts).encode()

    def path_on(self, line: int) -> str:
        """Lines count from 1."""
        return str(self._paths[min(line, len(self._paths)) - 1])
