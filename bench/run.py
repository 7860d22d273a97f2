#!/usr/bin/env python3
"""Measures flitsim's speed beside a SystemC TLM-2.0 model, how its time and memory scale, what its
outputs and the library's back end cost, how fast it checks a capture, and the speed of its search
beside rumur's.

A missed goal is shown, but is not an error: timings on a busy machine are too noisy for that.
"""

import argparse
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Case:
    name: str
    goal: float | None  # times the rate of the first row of its table
    requests: int  # about a second's worth
    options: str = ""
    scenario: str = "expander.yaml"  # its workload is named `load`


CASES = [
    Case("ideal media, 1 MiB", 2, 3_000_000),
    Case("ideal media, 1 MiB, --bytes", 1.2, 2_000_000, "--bytes"),
    Case("DDR5, 1 GiB", 0.75, 2_000_000,
         "--set components.mem0.media=ddr5-4800 --set workloads.load.footprint=1GiB"),
]
# These go against the first of the cases above.
OTHER_CASES = [
    Case("Type 1, missing its cache", 0.5, 1_000_000, scenario="coherent.yaml"),
    Case("Type 1, uncached", 0.5, 1_500_000, "--set workloads.load.cached=false", "coherent.yaml"),
    Case("Gen-Z", 0.5, 2_000_000, scenario="genz.yaml"),
    Case("Gen-Z, through a switch", None, 1_500_000, """
        --set 'components.sw={kind: genz-switch}' --set 'links.cable.ends=[cpu, sw]'
        --set 'links.down={ends: [sw, mem]}' --set workloads.load.outstanding=512
    """, "genz.yaml"),
    Case("CXL.mem with --pcap", None, 1_500_000, "--pcap /dev/null"),
    Case("CXL.mem with --html", None, 1_500_000, "--html /dev/null"),
]
# The first goes against the direct link too, and the second against the first. `requests` are each
# host's.
POOL_CASES = [
    Case("8 hosts, 8 devices", 0.4, 250_000, scenario="pool.yaml"),
    Case("64 hosts, 64 devices", 0.6, 50_000,
         "--set components.cpu.count=64 --set components.mem.count=64", "pool.yaml"),
]
BASELINE_TRANSACTIONS = 1_500_000

SHORT = replace(CASES[0], name="1 MiB footprint", requests=500_000)
LONG = replace(SHORT, name="10 times the requests", requests=10 * SHORT.requests)
IDLE_DEVICE = replace(SHORT, name="with an untouched 1 TiB device", options="""
    --set 'components.idle={kind: type3, capacity: 1TiB}' --set 'links.slot1={ends: [cpu, idle]}'
""")

# The ways of backend.c, against the first. Its settings are pairs of a path and a value.
BACKEND_WAYS = {"built-in": "built-in workload", "callback": "submitted by the callback",
                "clock": "submitted on a 1 ns clock"}
BACKEND_CASES = [
    CASES[0],
    replace(CASES[2], options="components.mem0.media ddr5-4800 workloads.load.footprint 1GiB"),
]
BACKEND_GOAL = 1.3  # times the cost

CAPTURED = replace(CASES[0], requests=1_000_000)
CHECK_GOAL = 2_000_000  # flits for each CPU-second

LARGE_FABRICS = {"one subnet": "genz-large.yaml", "four subnets": "genz-large-subnets.yaml"}
LARGE_GOAL_S = 60
LARGE_GOAL_BYTES = 2 << 30

LARGE_POOLS = Case("256 hosts, 1,024 devices of 1 TiB", None, 16, scenario="pool-large.yaml")
START_GOAL_S = 2
START_GOAL_BYTES = 500 << 20

# One device and one core, so there is no symmetry for either checker to use.
SEARCH = ["verify", "--devices", "1"]
SEARCH_GOAL = 2  # times rumur's rate
RUMUR_CFLAGS = ["-O3", "-march=native", "-fwhole-program"]  # as rumur advises


@dataclass(frozen=True)
class Sample:
    requests: int  # of a search, its states; of a capture, its flits
    cpu_s: float
    peak_rss_bytes: float = 0

    @property
    def rate(self) -> float:
        return self.requests / self.cpu_s


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: list[str]) -> tuple[str, float]:
    """The command's output, and the user and system time of its whole process."""
    before_s = children_cpu_s()
    # A process inherits the peak memory of the one that it replaces, so a small shell forks it.
    done = subprocess.run(["sh", "-c", '"$@"; exit $?', "sh", *command],
                          capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stderr}{shlex.join(command)}: exit status {done.returncode}")
    return done.stdout, children_cpu_s() - before_s


def run_baseline(program: str, scale: float) -> Sample:
    output, cpu_s = execute([program, str(round(BASELINE_TRANSACTIONS * scale))])
    return Sample(int(output), cpu_s)


def sample_of(output: str, cpu_s: float) -> Sample:
    result = json.loads(output)
    requests = sum(load["reads"] + load["writes"] for load in result["workloads"].values())
    return Sample(requests, cpu_s, result["speed"]["peak_rss_bytes"])


def run_case(program: str, scale: float, case: Case) -> Sample:
    output, cpu_s = execute([
        program, "run", str(Path(__file__).with_name(case.scenario)), *shlex.split(case.options),
        "--set", f"workloads.load.requests={round(case.requests * scale)}", "--json", "-"])
    return sample_of(output, cpu_s)


def run_backend(program: str, scale: float, case: Case, way: str) -> Sample:
    return sample_of(*execute([program, str(Path(__file__).with_name(case.scenario)), way,
                               str(round(case.requests * scale)), *case.options.split()]))


def run_check(program: str, capture: Path) -> Sample:
    output, cpu_s = execute([program, "check", str(capture), "--json", "-"])
    links = json.loads(output)["links"].values()
    return Sample(sum(link["down"] + link["up"] for link in links), cpu_s)


def run_search(program: str) -> Sample:
    output, cpu_s = execute([program, *SEARCH, "--jobs", "1", "--json", "-"])
    return Sample(json.loads(output)["states"], cpu_s)


def build_verifier(program: str, folder: Path) -> str:
    """rumur's verifier for the same model. The time that this takes is not counted."""
    model, source, verifier = (str(folder / name) for name in ("model.m", "model.c", "verifier"))
    execute([program, *SEARCH, "--murphi", model])
    execute(["rumur", "--threads", "1", "--symmetry-reduction", "off", "--pack-state", "off",
             "--output", source, model])
    execute([*shlex.split(os.environ.get("CC", "cc")), "-std=c11", *RUMUR_CFLAGS, source,
             "-o", verifier, "-lpthread"])
    return verifier


def run_verifier(verifier: str) -> Sample:
    output, cpu_s = execute([verifier])
    return Sample(int(re.findall(r"(\d+) states,", output)[-1]), cpu_s)


def medians(runs: Sequence[Callable[[], Sample]], rounds: int) -> list[Sample]:
    """The runs take turns, so that a slow spell of the machine falls on all of them alike."""
    by_round = [[run() for run in runs] for _ in range(rounds)]
    return [Sample(samples[0].requests,
                   median(sample.cpu_s for sample in samples),
                   median(sample.peak_rss_bytes for sample in samples))
            for samples in zip(*by_round)]


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for name, *cells in rows:
        figures = (cell.rjust(width) for cell, width in zip(cells, widths[1:]))
        print("  ".join([name.ljust(widths[0]), *figures]).rstrip(), flush=True)


def speed_table(name: str, baseline: Sample, cases: list[Case],
                samples: list[Sample]) -> list[list[str]]:
    rows = [["Case", "Requests/CPU-s", "Ratio", "Goal", ""],
            [name, f"{baseline.rate:,.0f}", "1.00", "", ""]]
    for case, sample in zip(cases, samples):
        ratio = sample.rate / baseline.rate
        verdict = ["", ""] if case.goal is None else [
            f"{case.goal:.2f}", "met" if ratio >= case.goal else "NOT MET"]
        rows.append([case.name, f"{sample.rate:,.0f}", f"{ratio:.2f}", *verdict])
    return rows


def backend_table(case: Case, samples: list[Sample]) -> list[list[str]]:
    rows = [[f"Library, {case.name}", "Requests/CPU-s", "Cost", "Goal", ""]]
    for name, sample in zip(BACKEND_WAYS.values(), samples):
        cost = samples[0].rate / sample.rate
        verdict = ["", ""] if sample is samples[0] else [
            f"{BACKEND_GOAL:.2f}", "met" if cost <= BACKEND_GOAL else "NOT MET"]
        rows.append([name, f"{sample.rate:,.0f}", f"{cost:.2f}", *verdict])
    return rows


def scaling_table(cases: list[Case], samples: list[Sample]) -> list[list[str]]:
    """Each case against the first."""
    rows = [["Scaling", "Requests", "CPU-s", "Ratio", "Peak KiB", "Added KiB"]]
    for case, sample in zip(cases, samples):
        added_bytes = sample.peak_rss_bytes - samples[0].peak_rss_bytes
        rows.append([case.name, f"{sample.requests:,}", f"{sample.cpu_s:.2f}",
                     f"{sample.cpu_s / samples[0].cpu_s:.2f}",
                     f"{sample.peak_rss_bytes / 1024:,.0f}", f"{added_bytes / 1024:+,.0f}"])
    return rows


def fabric_table(program: str) -> list[list[str]]:
    """Discovery and traffic together, once: these goals are far off."""
    rows = [["Gen-Z fabric", "Components", "Loads checked", "CPU-s", "Peak MiB", ""]]
    for name, scenario in LARGE_FABRICS.items():
        output, cpu_s = execute([program, "run", str(Path(__file__).with_name(scenario)),
                                 "--json", "-"])
        result = json.loads(output)
        peak_bytes = result["speed"]["peak_rss_bytes"]
        met = cpu_s < LARGE_GOAL_S and peak_bytes < LARGE_GOAL_BYTES
        rows.append([name, f"{result['genz']['discovered']:,}",
                     f"{result['checks']['reads_checked']:,}", f"{cpu_s:.1f}",
                     f"{peak_bytes >> 20:,}", "met" if met else "NOT MET"])
    return rows


def start_table(sample: Sample) -> list[list[str]]:
    met = sample.cpu_s < START_GOAL_S and sample.peak_rss_bytes < START_GOAL_BYTES
    return [["Start", "CPU-s", "Peak MiB", ""],
            [LARGE_POOLS.name, f"{sample.cpu_s:.2f}", f"{sample.peak_rss_bytes / 2**20:,.0f}",
             "met" if met else "NOT MET"]]


def check_table(sample: Sample) -> list[list[str]]:
    return [["Capture", "Flits", "Flits/CPU-s", "Goal", ""],
            ["flitsim check", f"{sample.requests:,}", f"{sample.rate:,.0f}", f"{CHECK_GOAL:,}",
             "met" if sample.rate >= CHECK_GOAL else "NOT MET"]]


def search_table(rumur: Sample, ours: Sample) -> list[list[str]]:
    if ours.requests != rumur.requests:
        sys.exit(f"flitsim found {ours.requests} states, but rumur {rumur.requests}")
    ratio = ours.rate / rumur.rate
    return [["Search, one thread", "States", "States/CPU-s", "Ratio", "Goal", ""],
            ["rumur", f"{rumur.requests:,}", f"{rumur.rate:,.0f}", "1.00", "", ""],
            ["flitsim verify", f"{ours.requests:,}", f"{ours.rate:,.0f}", f"{ratio:.2f}",
             f"{SEARCH_GOAL:.2f}", "met" if ratio >= SEARCH_GOAL else "NOT MET"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flitsim", help="the command")
    parser.add_argument("baseline", help="the program built from systemc_baseline.cpp")
    parser.add_argument("backend", help="the program built from backend.c")
    parser.add_argument("--quick", action="store_true",
                        help="one short round, which only shows that everything runs")
    arguments = parser.parse_args()
    rounds, scale = (1, 0.05) if arguments.quick else (5, 1.0)

    print(f"Rounds: {rounds}. Each figure is the median.", flush=True)
    flitsim = partial(run_case, arguments.flitsim, scale)
    runs = (partial(flitsim, case) for case in CASES + OTHER_CASES + POOL_CASES)
    baseline, *samples = medians([partial(run_baseline, arguments.baseline, scale), *runs], rounds)
    print_table(speed_table("SystemC TLM-2.0 baseline", baseline, CASES, samples))
    print_table(speed_table(f"CXL.mem, {CASES[0].name}", samples[0], OTHER_CASES + POOL_CASES[:1],
                            samples[len(CASES):]))
    print_table(speed_table(POOL_CASES[0].name, samples[-2], POOL_CASES[1:], samples[-1:]))
    for case in BACKEND_CASES:
        ways = [partial(run_backend, arguments.backend, scale, case, way) for way in BACKEND_WAYS]
        print_table(backend_table(case, medians(ways, rounds)))

    cases = [SHORT, LONG, IDLE_DEVICE]
    print_table(scaling_table(cases, medians([partial(flitsim, case) for case in cases], rounds)))
    print_table(start_table(*medians([partial(flitsim, LARGE_POOLS)], rounds)))
    print_table(fabric_table(arguments.flitsim))

    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "load.pcapng"
        flitsim(replace(CAPTURED, options=shlex.join(["--pcap", str(capture)])))
        print_table(check_table(*medians([partial(run_check, arguments.flitsim, capture)], rounds)))

        verifier = build_verifier(arguments.flitsim, Path(folder))
        print_table(search_table(*medians([partial(run_verifier, verifier),
                                           partial(run_search, arguments.flitsim)], rounds)))


if __name__ == "__main__":
    main()
