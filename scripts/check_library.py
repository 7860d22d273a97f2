#!/usr/bin/env python3
"""Checks that compiled code keeps no global state, and neither prints nor exits.

It also refuses the C library functions that would tie results to a locale or a machine.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator

# A failed assert is the one way out that is allowed, and has a name of its own.
FORBIDDEN = {
    "prints": r"stdout|stderr|v?d?printf|puts|putchar|perror|psignal|v?warnx?|v?syslog",
    "exits": r"_?exit|_Exit|quick_exit|abort|raise|v?errx?|error|error_at_line",
    "keeps global state": r"s?rand|s?random|[dlms]rand48|strtok|setlocale|setenv|putenv"
                          r"|signal|sigaction|atexit",
    "depends on the locale": r"strto(d|f|ld)|atof|ctype_\w+_loc|to(low|upp)er|strn?casecmp|strcoll",
    "differs between C libraries": r"(exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|a?(sin|cos|tan)h?)[fl]?",
}

# Constant tables of pointers are in .data.rel.ro, which only the loader writes.
WRITABLE = re.compile(r"\.(t?bss|tdata|data(?!\.rel\.ro))|\*COM\*")


def symbols(library: str) -> Iterator[tuple[str, str, str]]:
    """The object file, name and section of each symbol."""
    listing = subprocess.run(["nm", "--format=sysv", "--print-file-name", library],
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    for line in listing.splitlines():
        if "|" in line:
            columns = [column.strip() for column in line.split("|")]
            file, _, name = columns[0].rpartition(":")
            yield file, name, columns[-1]


def faults(library: str) -> Iterator[str]:
    for file, name, section in symbols(library):
        if WRITABLE.match(section):
            yield f"{file}: {name} is writable global data; make it const, or part of an object"
        elif section == "*UND*":
            for reason, names in FORBIDDEN.items():
                if re.fullmatch(rf"(__)?({names})(_chk)?", name):
                    yield f"{file}: uses {name}, which {reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a static library or an object file")

    found = list(faults(parser.parse_args().library))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
