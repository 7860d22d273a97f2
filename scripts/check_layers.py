#!/usr/bin/env python3
"""Checks that each folder of the sources includes only from the folders in rows below it."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Top row first. Folders in one row do not include from each other. A folder that is not listed
# belongs to its parent, unless the parent has listed folders of its own.
ROWS = [
    ["cli"],
    ["api"],
    ["comply", "verify", "study", "attach"],
    ["observe"],
    ["report", "check"],
    ["scenario"],
    ["cxl/firmware", "cxl/manager", "cxl/flaws", "cxl/dock", "genz/faults"],
    ["cxl/host", "cxl/device", "cxl/switch", "genz/endpoint", "genz/switch", "genz/manager"],
    ["cxl/function"],
    ["cxl/cache", "cxl/io", "genz/component"],
    ["cxl/link", "cxl/coherence", "cxl/regs", "genz/link"],
    ["cxl/pcie"],
    ["cxl/wire", "genz/wire"],
    ["workload"],
    ["media"],
    ["sim"],
    ["base"],
]
FABRICS = {"cxl", "genz"}  # these never meet
DEPTH = {layer: depth for depth, row in enumerate(ROWS) for layer in row}
DIVIDED = {Path(layer).parent for layer in DEPTH}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(file: Path) -> str:
    """The layer of a file, given from the root of the sources. It may be one that has no row."""
    folder = file.parent
    while folder.parent not in DIVIDED:
        folder = folder.parent
    return folder.as_posix()


def includes(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The line and target of each include that leads to another of the sources."""
    lines = (root / file).read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, start=1):
        if match := INCLUDE.match(line):
            for folder in (file.parent, Path()):
                if (root / folder / match[1]).is_file():
                    yield number, Path(os.path.relpath(root / folder / match[1], root))
                    break


def faults(root: Path, file: Path) -> Iterator[str]:
    layer = layer_of(file)
    if layer not in DEPTH:
        yield f"{root / file}: {layer}/ has no row; give it one in {Path(__file__).name}"
        return
    for number, target in includes(root, file):
        other = layer_of(target)
        if other != layer and DEPTH.get(other, -1) <= DEPTH[layer]:
            yield f"{root / file}:{number}: {layer}/ includes from {other}/, which is not below it"
        elif {file.parts[0], target.parts[0]} == FABRICS:
            yield f"{root / file}:{number}: {layer}/ includes from {other}/, another fabric"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the src folder")
    root = parser.parse_args().sources

    files = sorted(path.relative_to(root) for path in root.rglob("*.[ch]"))
    if not files:
        parser.error(f"{root} holds no C files")
    found = [fault for file in files for fault in faults(root, file)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
