"""Simulate CXL and Gen-Z fabrics, with real bytes in real flits.

run() and sweep() take a scenario to its end. A Simulation goes step by step, and takes loads and
stores from the caller. decode() and encode() work on single flits and packets.
"""

from ._errors import (
    AccessError,
    BusyError,
    CheckError,
    Error,
    ScenarioError,
    TraceError,
    UsageError,
)
from ._library import VERSION
from ._memory import Completion, Memory, Outcome
from ._packets import Packet, decode, encode
from ._setup import Scenario, examples
from ._simulation import Result, Simulation, Traffic, TrafficKind
from ._study import Point, run, sweep

__version__ = VERSION

__all__ = [
    "AccessError",
    "BusyError",
    "CheckError",
    "Completion",
    "Error",
    "Memory",
    "Outcome",
    "Packet",
    "Point",
    "Result",
    "Scenario",
    "ScenarioError",
    "Simulation",
    "TraceError",
    "Traffic",
    "TrafficKind",
    "UsageError",
    "decode",
    "encode",
    "examples",
    "run",
    "sweep",
]
