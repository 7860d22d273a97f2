"""Components of kind `external`, with the devices of tests/devices, which $PLUG names."""

import os
from pathlib import Path

from support import FLITSIM, SANITIZED, CommandTest, event, expander, rack, traffic

PLUG = ("--plug", Path(os.environ.get("PLUG", FLITSIM.parent / "tests" / "libtest_plug.so")))
LEVELS = ("messages", "flits")


def device(**keys):
    return {"kind": "external", "capacity": "16MiB", "timeout": "50us", **keys}


def direct(load=(), link=(), name="dut", events=(), **keys):
    busy = {"outstanding": 64, "footprint": "256KiB", "requests": 2000}
    return {
        "components": {"cpu": {"kind": "host"}, name: device(**keys)},
        "links": {"slot": {"ends": ["cpu", name], **dict(link)}},
        "workloads": {"load": {**traffic("cpu", name, **busy), **dict(load)}},
        "events": dict(events),
    }


def with_bug(bug):
    return {"env": {**os.environ, "DEVICE_BUG": bug}}


class Runs(CommandTest):
    def violation(self, scenario, bug):
        result = self.simulate(scenario, *PLUG, status=1, **with_bug(bug))
        [found] = result["checks"]["violations"]
        return found["check"], found["message"]

    def test_its_latency_is_that_of_a_built_in_device_with_the_same_delay(self):
        load = {"read_share": "100%", "outstanding": 1, "requests": 200}
        media = {"preset": "ideal", "read_latency": "10ns"}
        ours = self.load(load, device={"latency": "40ns", "media": media})["read_latency_ns"]
        result = self.simulate(direct(load), *PLUG)
        self.assert_near(result["workloads"]["load"]["read_latency_ns"]["mean"], ours["mean"], 0.01)
        self.assertEqual(result["components"]["dut"]["external"], "messages")

    def test_outputs_change_nothing_and_the_capture_is_clean(self):
        outputs = ("--pcap", "a.pcapng", "--html", "a.html", "--timeline", "a.json")
        for level in LEVELS:
            with self.subTest(level):
                scenario = direct({"requests": 500}, level=level)
                self.assertEqual(
                    self.simulate(scenario, *PLUG, *outputs)["digest"],
                    self.simulate(scenario, *PLUG)["digest"],
                )
                self.flitsim("check", "a.pcapng")

    def test_a_link_layer_of_its_own_outlasts_errors_retrains_and_resets(self):
        events = {
            "retrain": event("retrain", 2000, link="slot"),
            "reset": event("reset", 30000, part="dut", kind="cold"),
        }
        noise = {"bit_error_rate": 1e-5}
        scenario = direct({"requests": 15000}, noise, events=events, level="flits")
        link = self.simulate(scenario, *PLUG)["links"]["slot"]
        self.assertGreater(min(link["up"]["crc_errors"], link["down"]["retries"]), 10)

    def test_two_are_interleaved_behind_a_switch(self):
        devices = {"a": device(capacity="256MiB"), "b": device(capacity="256MiB", level="flits")}
        load = traffic("h0", "both", outstanding=64, footprint="64KiB", requests=2000)
        scenario = rack(devices, {"load": load}, regions={"both": {"devices": ["a", "b"]}})
        parts = self.simulate(scenario, *PLUG)["components"]
        self.assertGreater(min(parts["a"]["reads"], parts["b"]["reads"]), 400)

    def test_events_reach_its_memory(self):
        for name, kind in ("dut", 3), ("counter", 2):
            with self.subTest(kind):
                events = {"spoil": event("poison", 0, part=name, address=0)}
                load = {"read_share": "100%", "footprint": "64B", "requests": 1, "start": "1us"}
                result = self.simulate(direct(load, name=name, events=events, type=kind), *PLUG)
                self.assertEqual(result["workloads"]["load"]["poisoned"], 1)

    def test_a_bug_ends_the_run_and_names_the_message(self):
        read = r"M2S Req MemRd MetaField=0x3 Tag=0x\w+ Addr=0x1000\w+"
        cases = {
            "corrupt-data": ("data", rf"in S2M DRS MemData .*Tag=0x\w+ for {read}: byte 9 is"),
            "wrong-tag": ("protocol", r"sent S2M .* Tag=0x80\w+, but no request that waits"),
            "reserved-opcode": ("protocol", r"sent S2M \w+ Opcode=0x7 .* for M2S .* is reserved"),
            "wrong-channel": ("protocol", rf"sent S2M NDR Cmp .* for {read}, but"),
            "drop-response": ("progress", r"has not answered M2S .* Addr=0x\w+ with S2M"),
        }
        for level in LEVELS:
            for bug, (check, message) in cases.items():
                with self.subTest(bug, level=level):
                    found = self.violation(direct(level=level), bug)
                    self.assertEqual(found[0], check)
                    self.assertRegex(found[1], message)
        found = self.violation(direct(name="counter", type=2), "corrupt-data")
        self.assertRegex(found[1], r"counter sent wrong data in S2M DRS .* for M2S Req MemRd")

    def test_disabled_bytes_do_not_happen_to_match_the_memory(self):
        for level in LEVELS:
            with self.subTest(level):
                scenario = direct(level=level)
                script = ["store 8 1", "load 8 expect 1"]
                scenario["workloads"] = {
                    "bytes": {"agent": "cpu", "target": "dut", "cached": False, "script": script}
                }
                self.assertEqual(self.violation(scenario, "ignore-enables")[0], "data")

    def test_a_bug_in_its_link_layer_is_named(self):
        scenario = direct({"pattern": "sequential", "read_share": "100%"}, level="flits")
        check, message = self.violation(scenario, "leak-credit")
        self.assertEqual(check, "credits")
        self.assertIn("dut has not returned all credits for M2S Req", message)

    def test_the_capture_holds_the_message_at_fault(self):
        self.simulate(direct(), *PLUG, "--pcap", "a.pcapng", status=1, **with_bug("wrong-tag"))
        self.assertIn("0x80", self.flitsim("check", "a.pcapng", status=1).stdout)


class Refusals(CommandTest):
    def test_without_code_it_says_what_to_do(self):
        for command in "run", "comply":
            self.refused(command, self.save(direct()), saying="give the command --plug FILE.so")
        self.assertIn("CXL", self.flitsim("lspci", self.save(direct()), "--summary").stdout)

    def test_a_file_that_is_no_device(self):
        path = self.save(direct())
        self.refused("run", path, "--plug", "absent.so", saying="cannot load ./absent.so")
        self.refused("run", path, "--plug", path, saying="cannot load")
        self.refused("run", path, *PLUG, "--json", PLUG[1], saying="shared object")
        self.refused("run", self.save(expander()), *PLUG, saying="of kind 'external'")

    def test_what_an_external_device_cannot_have(self):
        cases = {
            "has no 'capacity'": direct(type=1),
            "has no 'metadata'": direct(type=2, metadata=True),
            "cannot have flaws": direct(flaws="corrupt-data"),
            "gets no keys": direct(link={"ide": "skid"}, level="flits"),
            "only its own code makes": direct({"agent": "dut", "target": "cpu"}),
            "only on CXL.mem": direct({"path": "io"}, type=2),
            "is a key of a type3 device": direct(logical_devices=2),
        }
        for saying, scenario in cases.items():
            with self.subTest(saying):
                self.refused("run", self.save(scenario), *PLUG, saying=saying)


class Compliance(CommandTest):
    def comply(self, scenario, *arguments, bug=""):
        path = self.save(scenario)
        result = self.json("comply", path, *PLUG, *arguments, status=None, **with_bug(bug))
        return {test["id"]: test for test in result["tests"]}

    def failed(self, *arguments, **keys):
        tests = self.comply(*arguments, **keys)
        return {name for name, test in tests.items() if test["result"] == "fail"}

    def test_good_devices_pass_and_skips_have_their_reason(self):
        whole = {"capacity": "256MiB", "persistent": "256MiB"}
        scenarios = [direct(level="flits", **whole), direct(name="counter", type=2), direct()]
        for scenario in scenarios[: 1 if SANITIZED else None]:
            tests = self.comply(scenario)
            results = [test["result"] for test in tests.values()]
            self.assertEqual([test for test in tests.values() if test["result"] == "fail"], [])
            self.assertGreater(results.count("pass"), 80)
            self.assertIn("an external device lacks", tests["transaction.io-1a"]["detail"])

    def test_a_bug_fails_the_tests_that_it_should(self):
        cases = [
            ("messages", "ignore-enables", "transaction", "mem-partial-writes mem-1a mem-1b mem-2"),
            ("messages", "drop-poison", "ras", "poison-kept"),
            ("messages", "no-erase", "reset", "cxl-clears-memory"),
            ("messages", "wrong-class", "registers", "class-code"),
            ("flits", "ignore-credits", "link", "credit-limit"),
            ("flits", "leak-credit", "link", "credit-return credit-limit replay"),
            ("flits", "no-replay", "link", "replay"),
            ("flits", "endless-retry", "link", "retry-reinit retry-abort"),
        ]
        for level, bug, area, names in cases:
            with self.subTest(bug):
                self.assertEqual(
                    self.failed(direct(level=level), "--area", area, bug=bug),
                    {f"{area}.{name}" for name in names.split()},
                )
