"""What the end-to-end tests share. $FLITSIM names the command, $FLITSIM_SHARED the samples."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLITSIM = Path(os.environ.get("FLITSIM", ROOT / "build" / "flitsim")).resolve()
SHARED = Path(os.environ.get("FLITSIM_SHARED", ROOT.parent / "shared")).resolve()
TIMEOUT_S = 120
DEMO_TRACE = ROOT / "examples" / "traces" / "hash-join.lackey.xz"
SANITIZED = os.environ.get("SANITIZED") == "1"

MEMORY = {"kind": "type3", "media": "ideal", "capacity": "1GiB"}
HALVED = {**MEMORY, "logical_devices": 2}

needs_samples = unittest.skipUnless(SHARED.is_dir(), f"no third-party samples in {SHARED}")


def parse_json(text):
    """Like json.loads, but refuses NaN and the infinities, which are not JSON."""

    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def expander(load=(), link=(), device=(), host=(), **top):
    """A scenario: cpu, slot0, mem0 with ideal media, and the workload `load`, with these keys."""
    return {
        "components": {
            "cpu": {"kind": "host", **dict(host)},
            "mem0": {"kind": "type3", "media": "ideal", **dict(device)},
        },
        "links": {"slot0": {"ends": ["cpu", "mem0"], **dict(link)}},
        "workloads": {"load": {"agent": "cpu", "target": "mem0", **dict(load)}},
        **top,
    }


def rack(devices, workloads, events=(), hosts=1, cascade=False, host=(), up=(), down=(), **top):
    """A scenario: hosts h0, h1..., each with a link up0, up1... to the switch sw.

    Each device has a link such as to-mem from sw; or with `cascade` from the switch leaf, which has
    a link mid0, mid1... from sw for each host. `host`, `up` and `down` are keys of those parts.
    """
    components = {"sw": {"kind": "switch"}}
    links = {}
    for i in range(hosts):
        components[f"h{i}"] = {"kind": "host", "media": "ideal", **dict(host)}
        links[f"up{i}"] = {"ends": [f"h{i}", "sw"], **dict(up)}
        if cascade:
            components["leaf"] = {"kind": "switch"}
            links[f"mid{i}"] = {"ends": ["sw", "leaf"], **dict(up)}
    for name, keys in devices.items():
        components[name] = dict(keys)
        links[f"to-{name}"] = {"ends": ["leaf" if cascade else "sw", name], **dict(down)}
    parts = {"components": components, "links": links}
    return {**parts, "workloads": workloads, "events": dict(events), **top}


def traffic(agent, target, **keys):
    """A workload that reads and writes a few lines, one at a time."""
    common = {"read_share": "50%", "footprint": "1KiB", "outstanding": 1}
    return {"agent": agent, "target": target, **common, **keys}


def script(agent, target, *steps):
    return {"agent": agent, "target": target, "script": list(steps)}


def keeper(agent, target, found):
    """A script that leaves 7 in memory, and expects that value there 1 ms later."""
    return script(agent, target, "store 0 7", "flush 0", "delay 1ms", f"load 0 expect {found}")


def handover():
    """A scenario: the device acc stores to a line, and then a core's load has to snoop it."""
    return {
        "components": {"cpu": {"kind": "host"}, "acc": {"kind": "type1"}},
        "links": {"slot": {"ends": ["cpu", "acc"]}},
        "buffers": {"flag": {"in": "cpu", "size": "64B"}},
        "workloads": {
            "writer": script("acc", "flag", "store 0 1"),
            "reader": script("cpu.core0", "flag", "delay 2us", "load 0 expect 1"),
        },
    }


def event(do, at_ns, **keys):
    return {"do": do, "at": f"{at_ns}ns", **keys}


def errors_of(result):
    """Of the workloads that had any, by name."""
    return {name: it["errors"] for name, it in result["workloads"].items() if it["errors"] > 0}


def star(load=(), link=(), memory=(), requester=(), switch=(), **top):
    """A Gen-Z scenario: cpu, link a, sw, link b, mem0 with ideal media, and the workload `load`."""
    return {
        "components": {
            "cpu": {"kind": "genz-requester", **dict(requester)},
            "sw": {"kind": "genz-switch", **dict(switch)},
            "mem0": {"kind": "genz-memory", "media": "ideal", **dict(memory)},
        },
        "links": {"a": {"ends": ["cpu", "sw"]}, "b": {"ends": ["sw", "mem0"], **dict(link)}},
        "workloads": {"load": {"agent": "cpu", "target": "mem0", "requests": 2000, **dict(load)}},
        **top,
    }


def with_managers(scenario):
    """Gives a star() a fabric manager fm0, a secondary fm1, and a second link c to its memory."""
    for name, role in ("fm0", "fabric"), ("fm1", "secondary"):
        scenario["components"][name] = {"kind": "genz-manager", "role": role}
        scenario["links"][f"to-{name}"] = {"ends": ["sw", name]}
    scenario["links"]["c"] = {"ends": ["sw", "mem0"]}
    return scenario


class CommandTest(unittest.TestCase):
    """Each test runs the command in an empty folder of its own, self.folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="flitsim-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        """Writes text or bytes, with line ends as given, and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def flitsim(self, *arguments, status=0, stdin=b"", **options):
        """Runs the command and checks its exit status. The result has .stdout and .stderr as text.

        A `status` of None is 0 or 1. `stdin` is text or bytes.
        Other options go to subprocess.run.
        """
        options = {"stdout": subprocess.PIPE, "cwd": self.folder, "timeout": TIMEOUT_S, **options}
        done = subprocess.run(
            [FLITSIM, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            stderr=subprocess.PIPE,
            check=False,
            **options,
        )
        done.stdout = (done.stdout or b"").decode()
        done.stderr = done.stderr.decode()
        allowed = (0, 1) if status is None else (status,)
        self.assertIn(done.returncode, allowed, f"{arguments}\n{done.stdout}{done.stderr}")
        return done

    def json(self, *arguments, **options):
        """Runs the command with `--json -`, and returns what it printed, parsed."""
        return parse_json(self.flitsim(*arguments, "--json", "-", **options).stdout)

    def save(self, scenario):
        """Writes a scenario that is given as a dictionary. JSON is YAML."""
        return self.write("scenario.yaml", json.dumps(scenario))

    def simulate(self, scenario, *arguments, **options):
        return self.json("run", self.save(scenario), *arguments, **options)

    def load(self, *parts, **keys):
        """The results of the workload of an expander()."""
        return self.simulate(expander(*parts, **keys))["workloads"]["load"]

    def assert_near(self, value, expected, share):
        self.assertAlmostEqual(value, expected, delta=expected * share)

    def refused(self, *arguments, saying, status=2, **options):
        """Checks that the command prints nothing but an error that holds `saying`; returns that."""
        done = self.flitsim(*arguments, status=status, **options)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"\A[^\n]+: error: ")
        self.assertIn(saying, done.stderr)
        return done.stderr
