"""The exceptions."""

from typing import Any


class Error(Exception):
    """The base of the others, and what is raised when the environment fails.

    `message` gives the cause and the remedy. `location` is "file:line:column" as far as known; for
    a dictionary or an override it is the path of the key, such as "links.slot0.lanes"; or it is "".
    """

    __module__ = "flitsim"

    def __init__(self, message: str, location: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class UsageError(Error, ValueError):
    """An argument is wrong, or the call is out of turn."""

    __module__ = "flitsim"


class ScenarioError(Error, ValueError):
    """The scenario is wrong, or cannot be read."""

    __module__ = "flitsim"


class TraceError(Error, ValueError):
    """A trace is wrong, or cannot be read."""

    __module__ = "flitsim"


class BusyError(Error):
    """There is no room for a request now. Move time, and try again."""

    __module__ = "flitsim"


class AccessError(Error):
    """A simulated load or store failed. The run goes on."""

    __module__ = "flitsim"


class CheckError(Error):
    """A run has a violation, or missed an expectation. `result` is all of its result."""

    __module__ = "flitsim"
    result: dict[str, Any]
