"""Flits and packets as named fields."""

import ctypes
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Optional, Union

from ._library import Buffer, Handle, c_text, call, lib

Value = Union[int, str, bytes]


@dataclass(frozen=True)
class Packet:
    """The names of `fields` are those of `flitsim decode`. A payload is bytes, the rest numbers."""

    kind: str
    crc_ok: bool
    fields: dict[str, Any]


def _make(function: Any, kind: str, items: object, count: int) -> Any:
    packet = Handle()
    try:
        call(function, c_text(kind), items, count, packet)
        return json.loads(lib.flitsim_packet_json(packet))
    finally:
        lib.flitsim_packet_free(packet)


def _from_text(text: str) -> Value:
    return int(text, 16) if text.startswith("0x") else bytes.fromhex(text)


def _to_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return value.hex() if isinstance(value, (bytes, bytearray, memoryview)) else hex(value)


def decode(kind: str, data: Buffer) -> Packet:
    """Reads bytes in wire order. A bad CRC is no error.

    `kind` is "flit-down", "flit-up", "flit-data", "tlp", "dllp", "almp" or "genz".
    """
    data = memoryview(data).tobytes()
    found = _make(lib.flitsim_packet_decode, kind, data, len(data))
    fields = {name: _from_text(text) for name, text in found["fields"].items()}
    return Packet(found["kind"], found["crc_ok"], fields)


def encode(kind: str, fields: Optional[Mapping[str, Value]] = None, /, **more: Value) -> bytes:
    """Makes a flit or a packet, as `flitsim encode` does. A value may be a name, as in "MemRd"."""
    words = [c_text(f"{name}={_to_text(it)}") for name, it in {**(fields or {}), **more}.items()]
    array = (ctypes.c_char_p * len(words))(*words)
    return bytes.fromhex(_make(lib.flitsim_packet_encode, kind, array, len(words))["hex"])
