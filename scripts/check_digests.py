#!/usr/bin/env python3
"""Checks that each built-in scenario has one digest in all builds, with --bytes and without."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def result_of(command: list[str]) -> Any:
    done = subprocess.run([*command, "--json", "-"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stderr}{shlex.join(command)}: exit status {done.returncode}")
    return json.loads(done.stdout)


def has_one_digest(case: list[str], builds: list[str], slow_builds: list[str]) -> bool:
    commands = [[build, "run", *case] for build in slow_builds + builds]
    commands += [[build, "run", *case, "--bytes"] for build in builds]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        digests = [result["digest"] for result in pool.map(result_of, commands)]

    if len(set(digests)) == 1:
        print(f"{digests[0]}  {shlex.join(case)}", flush=True)
        return True
    print(f"{shlex.join(case)}: the digests differ", file=sys.stderr)
    for digest, command in zip(digests, commands):
        print(f"  {digest}  {shlex.join(command)}", file=sys.stderr)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", action="append", default=[], metavar="SCENARIO=FILE",
                        help="also run this scenario with this trace")
    parser.add_argument("--slow", action="append", default=[], metavar="FLITSIM",
                        help="also run this build, but only without --bytes")
    parser.add_argument("builds", nargs="+", metavar="FLITSIM")
    arguments = parser.parse_args()

    examples = result_of([arguments.builds[0], "examples"])["examples"]
    if not examples:
        sys.exit(f"{arguments.builds[0]} lists no examples")
    cases = [[example["name"]] for example in examples]
    for pair in arguments.trace:
        scenario, _, file = pair.partition("=")
        cases.append([scenario, "--trace", file])

    agreed = [has_one_digest(case, arguments.builds, arguments.slow) for case in cases]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
