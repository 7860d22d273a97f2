"""Links with IDE, from a scenario to its result."""

from support import ROOT, CommandTest, expander

MODES = "containment", "skid"
LOAD = {"duration": "20us", "outstanding": 64, "read_share": "67%"}


def with_events(mode, load=(), link=(), **events):
    return expander({**LOAD, **dict(load)}, {"ide": mode, **dict(link)}, events=events)


def attack(what, direction):
    return {"at": "5us", "do": "corrupt", "link": "slot0", "what": what, "direction": direction}


class Refusals(CommandTest):
    def test_a_link_that_cannot_have_it(self):
        link = {"ide": "skid"}
        for scenario, saying in [
            (expander(link=link, device={"version": "1.1"}), "'mem0' is of CXL 1.1"),
            (expander(link=link, host={"version": "1.1"}), "'cpu' is of CXL 1.1"),
            (expander({"target": "cpu"}, link, {"protocols": ["io"]}), "share neither"),
            (with_events("none", e=attack("drop", "up")), "'slot0' has no IDE"),
            (with_events("none", e={"do": "rekey", "link": "slot0"}), "'slot0' has no IDE"),
        ]:
            with self.subTest(saying):
                self.refused("run", self.save(scenario), saying=saying)


class Costs(CommandTest):
    def test_a_mac_takes_one_slot_of_an_epoch(self):
        flood = {"duration": "100us", "outstanding": 256, "read_share": "0%"}
        plain = self.load(flood, {"lanes": 8})["gb_per_s"]
        for mode, flits in zip(MODES, (5, 128)):
            with self.subTest(mode):
                secure = self.load(flood, {"lanes": 8, "ide": mode})["gb_per_s"]
                self.assertLess(secure, plain)
                self.assert_near(secure, plain * (1 - 1 / (4 * flits)), 0.005)


class Attacks(CommandTest):
    def test_containment_turns_each_into_errors(self):
        for what in "alter", "replay", "drop":
            for direction in "down", "up":
                with self.subTest(what=what, direction=direction):
                    result = self.simulate(with_events("containment", e=attack(what, direction)))
                    link = result["links"]["slot0"]
                    self.assertEqual((link["failed"], link[direction]["ide"]["errors"]), (True, 1))
                    self.assertGreater(result["workloads"]["load"]["errors"], 0)
                    self.assertEqual(result["checks"]["violation_count"], 0)

    def test_skid_lets_altered_data_through(self):
        scenario = with_events("skid", {"read_share": "100%"}, e=attack("alter", "up"))
        scenario["events"]["e"]["count"] = 4
        result = self.simulate(scenario, status=1)
        self.assertEqual(result["checks"]["violations"][0]["check"], "data")
        self.assertEqual(result["links"]["slot0"]["up"]["ide"]["last_error"], "mac-mismatch")

    def test_a_reset_brings_the_link_back_and_the_error_is_in_the_log(self):
        reset = {"at": "8us", "do": "reset", "part": "mem0", "kind": "hot"}
        for direction in "down", "up":
            with self.subTest(direction):
                result = self.simulate(
                    with_events("containment", e=attack("alter", direction), mend=reset)
                )
                link = result["links"]["slot0"]
                self.assertEqual((link["failed"], link["state"]), (False, "l0"))
                self.assertIn("cxl-ide-receive", result["components"]["mem0"]["ras"]["logged"])


class Life(CommandTest):
    def test_sleep_noise_new_keys_and_a_reset_lose_nothing(self):
        load = {"duration": "300us", "offered": "50MB/s", "footprint": "4KiB"}
        for mode in MODES:
            with self.subTest(mode):
                result = self.simulate(with_events(
                    mode, load, {"l1_after": "500ns", "bit_error_rate": 5e-6},
                    keys={"do": "rekey", "link": "slot0", "repeat": 40, "every": "7us"},
                    reset={"at": "100us", "do": "reset", "part": "mem0", "kind": "warm"},
                ))
                link = result["links"]["slot0"]
                self.assertEqual((result["workloads"]["load"]["errors"], link["downs"]), (0, 1))
                self.assertGreater(link["l1_entries"], 10)
                self.assertGreater(link["up"]["crc_errors"], 0)
                self.assertGreater(link["up"]["ide"]["key_changes"], 10)

    def test_caches_stay_coherent(self):
        for mode in MODES:
            with self.subTest(mode):
                result = self.json(
                    "run", ROOT / "tests" / "scenarios" / "stress.yaml",
                    *(f"--set=links.to-{part}.ide={mode}" for part in ("nic", "gpu", "mem")),
                    *(f"--set=workloads.{name}.requests=500"
                      for name in ("cores", "far", "nics", "gpus")),
                )
                self.assertEqual(result["checks"]["violation_count"], 0)
                self.assertEqual({load["errors"] for load in result["workloads"].values()}, {0})
