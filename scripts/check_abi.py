#!/usr/bin/env python3
"""Compares the public header with its record: prototypes, callback types, enum values, members of
structs and macros. Nothing in the record may change or go, and what is new must be recorded."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_FUNCTIONS = 80

# Only the library allocates these. Programs have the size of any other struct compiled in.
GROWING_STRUCTS = "flitsim_completion", "flitsim_traffic"

# The name that ends a parameter, before any bounds. Callers do not depend on it.
PARAMETER_NAME = re.compile(r"(?<=[ *])\w+(?=(\[\w*\])?[,)])")
DEFINITION = re.compile(r"(enum|struct) (\w+) \{(.*)\}")


def squeeze(text: str) -> str:
    return " ".join(text.split()).replace("( ", "(")


def unnamed(declaration: str) -> str:
    """A function, or a pointer to one, without the names of its parameters."""
    head, bracket, parameters = declaration.rpartition("(")
    return head + bracket + re.sub(r" (?=[\[,)])", "", PARAMETER_NAME.sub("", parameters))


def enumerators(name: str, body: str) -> Iterator[str]:
    value = -1
    for item in filter(str.strip, body.split(",")):
        constant, _, given = item.partition("=")
        value = int(given, 0) if given else value + 1
        yield f"enum {name}: {constant.strip()} = {value}"


def members(name: str, body: str) -> Iterator[str]:
    """The types of the members, and their order, decide the layout on any machine."""
    texts = [member.strip() for member in body.split(";") if member.strip()]
    for index, text in enumerate(texts):
        yield f"struct {name}: {index:02} {unnamed(text) if '(' in text else text}"
    if name not in GROWING_STRUCTS:
        yield f"struct {name}: ends after {len(texts)} members"


def listing(header: str) -> Iterator[str]:
    code = re.sub(r"/\*.*?\*/", " ", header, flags=re.DOTALL)
    code = re.sub(r"#ifdef __cplusplus.*?#endif", "", code, flags=re.DOTALL)
    for name, value in re.findall(r"^#define (\w+) +(\S.*)", code, re.MULTILINE):
        if name != "FLITSIM_API":
            yield f"macro {name} {squeeze(value)}"

    code = re.sub(r"^#.*", "", code, flags=re.MULTILINE)
    for statement in map(squeeze, re.findall(r"((?:[^;{]|\{[^}]*\})+);", code)):
        if found := DEFINITION.fullmatch(statement):
            yield from (enumerators if found[1] == "enum" else members)(found[2], found[3])
        elif statement.startswith("FLITSIM_API "):
            yield "function " + unnamed(statement.removeprefix("FLITSIM_API "))
        else:
            yield unnamed(statement) if "(" in statement else statement


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--header", type=Path, default=ROOT / "include/flitsim/flitsim.h")
    parser.add_argument("--listing", type=Path, default=ROOT / "tests/api/abi.txt")
    parser.add_argument("--record", action="store_true", help="record what is new")
    arguments = parser.parse_args()

    present = set(listing(arguments.header.read_text(encoding="utf-8")))
    recorded = set(arguments.listing.read_text(encoding="utf-8").splitlines())
    faults = [f"changed or gone, which breaks programs: {line}"
              for line in sorted(recorded - present)]
    functions = sum(line.startswith("function ") for line in present)
    if functions > MOST_FUNCTIONS:
        faults.append(f"the header has {functions} functions, and may have {MOST_FUNCTIONS}")

    if arguments.record and not faults:
        arguments.listing.write_text("".join(f"{line}\n" for line in sorted(present)),
                                     encoding="utf-8")
    else:
        faults += [f"new; promise it with `scripts/check_abi.py --record`: {line}"
                   for line in sorted(present - recorded)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
