"""Finds libflitsim, and declares what is used of flitsim.h. A test holds this to the header."""

import ctypes
import operator
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p, py_object
from pathlib import Path
from typing import Any, Optional, Union

from ._errors import AccessError, BusyError, Error, ScenarioError, TraceError, UsageError

VERSION = "0.1.0"
SERIES = VERSION.rpartition(".")[0]  # before 1.0, a minor version may change the interface

END = 2**64 - 1
LINE_BYTES = 64
OUTPUT_PCAP, OUTPUT_TIMELINE, OUTPUT_HTML = range(3)

ERR_MEMORY = 4
EXCEPTIONS = {1: UsageError, 2: ScenarioError, 3: TraceError, 7: BusyError, 8: AccessError}

AnyPath = Union[str, "os.PathLike[str]"]
Buffer = Union[bytes, bytearray, memoryview]


class RawTraffic(ctypes.Structure):
    _fields_ = [
        ("sent_ps", c_uint64),
        ("arrived_ps", c_uint64),
        ("link", c_char_p),
        ("bytes", c_void_p),
        ("size_bytes", c_size_t),
        ("kind", c_int),
        ("is_up", c_bool),
    ]


class RawCompletion(ctypes.Structure):
    _fields_ = [
        ("tag", c_uint64),
        ("offset", c_uint64),
        ("submitted_ps", c_uint64),
        ("completed_ps", c_uint64),
        ("data", c_void_p),
        ("size_bytes", c_size_t),
        ("outcome", c_int),
        ("is_write", c_bool),
    ]


TrafficFn = ctypes.CFUNCTYPE(None, py_object, POINTER(RawTraffic))
CompletionFn = ctypes.CFUNCTYPE(None, py_object, POINTER(RawCompletion))
Handle = c_void_p
Out = POINTER(Handle)

# The result, then the parameters.
PLAIN: dict[str, tuple[Any, ...]] = {
    "error_message": (c_char_p, Handle),
    "error_location": (c_char_p, Handle),
    "error_free": (None, Handle),
    "version": (c_char_p,),
    "example_name": (c_char_p, c_size_t),
    "setup_free": (None, Handle),
    "sim_now_ps": (c_uint64, Handle),
    "sim_next_ps": (c_uint64, Handle),
    "sim_is_over": (c_bool, Handle),
    "sim_free": (None, Handle),
    "memory_size_bytes": (c_uint64, Handle),
    "memory_can_accept": (c_bool, Handle),
    "packet_json": (c_char_p, Handle),
    "packet_free": (None, Handle),
}

# These give a status, and take a place for the error after the parameters shown.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "setup_from_file": (c_char_p, Out),
    "setup_from_text": (c_char_p, c_char_p, Out),
    "setup_from_example": (c_char_p, Out),
    "setup_set": (Handle, c_char_p, c_char_p),
    "setup_set_seed": (Handle, c_uint64),
    "setup_set_trace": (Handle, c_char_p),
    "setup_set_output": (Handle, c_int, c_char_p),
    "setup_observe": (Handle, c_char_p, TrafficFn, py_object),
    "sim_new": (Handle, Out),
    "sim_step": (Handle, c_uint64, POINTER(c_bool)),
    "sim_fire_event": (Handle, c_char_p),
    "sim_add_event": (Handle, c_char_p, c_char_p),
    "sim_result_json": (Handle, POINTER(c_char_p)),
    "sim_result_text": (Handle, POINTER(c_char_p)),
    "sim_passed": (Handle, POINTER(c_bool)),
    "sim_memory": (Handle, c_char_p, Out),
    "memory_read": (Handle, c_uint64, c_void_p, c_size_t),
    "memory_write": (Handle, c_uint64, c_void_p, c_size_t),
    "memory_on_completion": (Handle, CompletionFn, py_object),
    "memory_submit_read": (Handle, c_uint64, c_size_t, c_uint64),
    "memory_submit_write": (Handle, c_uint64, c_void_p, c_size_t, c_uint64),
    "packet_decode": (c_char_p, c_void_p, c_size_t, Out),
    "packet_encode": (c_char_p, POINTER(c_char_p), c_size_t, Out),
}

PROTOTYPES = {**PLAIN, **{name: (c_int, *types, Out) for name, types in FALLIBLE.items()}}


def _load() -> ctypes.CDLL:
    soname = f"libflitsim.so.{SERIES}"
    beside = Path(__file__).with_name(soname)
    name = os.environ.get("FLITSIM_LIBRARY") or (str(beside) if beside.exists() else soname)
    remedy = f"install flitsim {SERIES}, or set FLITSIM_LIBRARY to the path of {soname}"
    try:
        library = ctypes.CDLL(name)
        for function_name, (result, *parameters) in PROTOTYPES.items():
            function = getattr(library, f"flitsim_{function_name}")
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        raise ImportError(f"{error}; {remedy}", name="flitsim") from None
    version = library.flitsim_version().decode()
    if not version.startswith(f"{SERIES}."):
        raise ImportError(f"{name} is version {version}; {remedy}", name="flitsim")
    return library


lib = _load()


def call(function: Any, *arguments: object) -> None:
    """Calls one of FALLIBLE, and raises its error."""
    error = Handle()
    try:
        status = function(*arguments, error)
        if status == ERR_MEMORY:
            raise MemoryError(lib.flitsim_error_message(error).decode())
        if status != 0:
            raise EXCEPTIONS.get(status, Error)(
                lib.flitsim_error_message(error).decode(),
                lib.flitsim_error_location(error).decode(),
            )
    finally:
        if error:
            lib.flitsim_error_free(error)


# ctypes would silently wrap a number around, and C would end a text at a NUL.


def unsigned(name: str, value: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; give an int") from None
    if not 0 <= number <= END:
        raise UsageError(f"{name} is {number}; give a whole number from 0 to 2**64 - 1")
    return number


def c_text(text: AnyPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise UsageError(f"{text!r} holds a NUL character; take it out")
    return encoded


def bytes_at(address: Optional[int], size_bytes: int) -> Optional[bytes]:
    return None if address is None else ctypes.string_at(address, size_bytes)
