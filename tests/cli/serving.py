"""What the tests of flitsim serve share: scenarios, and a mock in the place of QEMU."""

import shlex
import socket
import subprocess
import sys
from pathlib import Path

from mock_guest import Guest
from support import FLITSIM, TIMEOUT_S, CommandTest, parse_json, rack

MOCK = Path(__file__).with_name("mock_qemu.py")
DEVICE = {"kind": "type3", "media": "ideal", "capacity": "256MiB"}


def pair(events=(), a=(), **top):
    """The host h0, and behind a switch the devices a and b, whose serial numbers are 10 and 11."""
    devices = {"a": {**DEVICE, "serial": 10, **dict(a)}, "b": {**DEVICE, "serial": 11}}
    return rack(devices, {}, events, **top)


def direct(count=1, host=(), device=(), **top):
    """The host h0, with devices m0, m1... on its root ports. Their serial numbers count from 10."""
    devices = {f"m{i}": {**DEVICE, "serial": 10 + i, **dict(device)} for i in range(count)}
    return {
        "components": {"h0": {"kind": "host", **dict(host)}, **devices},
        "links": {f"to-{name}": {"ends": ["h0", name]} for name in devices},
        **top,
    }


def mixed():
    """A pair(), with devices that have no memory on a root port and behind the switch."""
    scenario = pair()
    for name, kind, above in ("nic", "pcie", "h0"), ("ssd", "pcie", "sw"), ("acc", "type1", "sw"):
        scenario["components"][name] = {"kind": kind}
        scenario["links"][f"to-{name}"] = {"ends": [above, name]}
    return scenario


def pool(hosts, workloads=(), **top):
    device = {**DEVICE, "capacity": f"{256 * hosts}MiB", "logical_devices": hosts}
    pools = {"all": {"hosts": [f"h{i}" for i in range(hosts)], "devices": "mem"}}
    return rack({"mem": device}, dict(workloads), hosts=hosts, pools=pools, **top)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ServeTest(CommandTest):
    def start(self, scenario, *arguments, hosts=("h0",), words="", **options):
        """Returns a guest for each host. The result goes to result.json."""
        command = [FLITSIM, "serve", self.save(scenario), "--json", "result.json", *arguments]
        listeners = []
        for host in hosts:
            listeners.append(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            listeners[-1].settimeout(TIMEOUT_S)
            listeners[-1].bind(str(self.folder / host))
            listeners[-1].listen()
            mock = shlex.join([sys.executable, "-S", str(MOCK), host])
            command += ["--host", host, "--qemu", f"{mock} {words}"]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        self.process = subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.PIPE, text=True, **options
        )
        self.addCleanup(self.process.__exit__, None, None, None)
        self.addCleanup(self.process.kill)
        self.guests = []
        for host, listener in zip(hosts, listeners):
            with listener:
                self.guests.append(Guest(listener))
            self.addCleanup(self.guests[-1].close)
            (self.folder / host).unlink()
        return self.guests if len(hosts) > 1 else self.guests[0]

    def wait(self, status):
        """Returns the result, if there is one. No QEMU is left."""
        self.stdout, self.stderr = self.process.communicate(timeout=TIMEOUT_S)
        self.assertEqual(self.process.returncode, status, f"{self.stdout}{self.stderr}")
        self.assertEqual([it.pid for it in self.guests if is_running(it.pid)], [])
        path = self.folder / "result.json"
        return parse_json(path.read_text()) if path.exists() else None

    def finish(self, status=0):
        for guest in self.guests:
            guest.exit()
        return self.wait(status)
