"""Power fails at random moments under load; what a flush saves, and when a shutdown is dirty."""

import random
import re

from support import SANITIZED, CommandTest, expander

MOMENTS = 100 if SANITIZED else 1000

PARTS = {
    "components": {
        "cpu": {"kind": "host", "cores": 2, "media": "ideal", "cache": "4KiB"},
        "pmem": {"kind": "type3", "media": "3dxp", "capacity": "256MiB"},
        "way": {"kind": "type3", "capacity": "256MiB", "persistent": "256MiB", "count": 2},
        "nic": {"kind": "type1", "cache": "2KiB", "dtlb": 4},
    },
    "links": {f"to-{name}": {"ends": ["cpu", name]} for name in "pmem way nic".split()},
    "regions": {"pair": {"devices": ["way"]}},
    "buffers": {"near": {"in": "pmem", "size": "512B"}},
}


def load(agent, target, **keys):
    common = {"footprint": "8KiB", "read_share": "50%", "outstanding": 2}
    return {"agent": agent, "target": target, **common, **keys}


LOADS = {
    "plain": load("cpu", "pmem"),
    "cached": load("cpu", "pair", cached=True),
    "device": load("nic", "pmem"),
    "dma": load("nic", "pair", path="io"),
    "virtual": load("nic", {"pmem": "50%", "cpu": "rest"}, ats=True, footprint="16KiB"),
    "near-core": {"agent": "cpu.core0", "target": "near", "pattern": "stress", "outstanding": 2},
    "near-nic": {"agent": "nic", "target": "near", "pattern": "stress", "outstanding": 2},
}


def outage(at_ns, budget_ns):
    times = {"at": f"{at_ns}ns", "budget": f"{budget_ns}ns", "duration": "1us"}
    return {"do": "power-loss", "part": "cpu", **times}


class UnderLoad(CommandTest):
    def run_outages(self, outages, until_ns):
        workloads = {name: {**keys, "duration": f"{until_ns}ns"} for name, keys in LOADS.items()}
        events = {f"outage{i}": event for i, event in enumerate(outages)}
        often = {"repeat": until_ns // 170000 + 1, "every": "170us"}
        events["move"] = {"do": "remap", "workload": "virtual", **often}
        result = self.simulate({**PARTS, "workloads": workloads, "events": events})
        self.assertEqual([event["done"] for event in result["events"].values()], [1] * len(outages))
        return result

    def strike(self, count, budget_of):
        """Each outage comes at a random time after the last is over."""
        rng = random.Random(count)
        trial = self.run_outages([outage(3000, 100000)], 4000)["events"]["outage0"]
        outages, at_ns = [], 0
        for _ in range(count):
            at_ns += rng.randrange(4000)
            budget_ns = budget_of(rng)
            outages.append(outage(at_ns, budget_ns))
            at_ns += int(trial["time_ns"]) - 100000 + budget_ns + 3000
        result = self.run_outages(outages, at_ns)
        for name, workload in result["workloads"].items():
            self.assertGreater(min(workload["reads"], workload["writes"]), count, name)
        self.assertGreater(result["checks"]["reads_checked"], 20 * count)
        return result

    def test_every_completed_write_survives_a_flush_that_finishes(self):
        result = self.strike(MOMENTS, lambda rng: 200000)
        for event in result["events"].values():
            self.assertEqual((event["clean"], event["lost_lines"]), (True, 0))
            self.assertEqual(event["dirty_shutdowns"], {"pmem": 0, "way0": 0, "way1": 0})
        self.assertEqual(sum(workload["errors"] for workload in result["workloads"].values()), 0)

    def test_a_short_budget_loses_data_and_never_in_silence(self):
        result = self.strike(MOMENTS // 5, lambda rng: rng.randrange(rng.choice([2000, 20000])))
        events = result["events"].values()
        before = 0
        for event in events:
            count = sum(event["dirty_shutdowns"].values())
            self.assertFalse(event["clean"] and count > before)
            self.assertFalse(event["lost_lines"] > 0 and count == before)
            before = count
        self.assertGreater(sum(event["lost_lines"] > 0 for event in events), len(events) // 3)


class Shutdowns(CommandTest):
    def lose_power(self, budget="1ms", device=(), host=(), events=(), requests=64):
        """Writes lines in a row, and then power fails. Returns the results of that."""
        writes = {"requests": requests, "read_share": "0%", "pattern": "sequential"}
        event = {"do": "power-loss", "part": "cpu", "at": "5ms", "budget": budget}
        events = {"outage": event, **dict(events)}
        scenario = expander(writes, {}, {"media": "3dxp", **dict(device)}, host, events=events)
        return self.simulate(scenario)["events"]["outage"]

    def assert_outcome(self, event, clean, lost_lines, dirty_shutdowns):
        self.assertEqual(
            (event["clean"], event["lost_lines"], event["dirty_shutdowns"].get("mem0")),
            (clean, lost_lines, dirty_shutdowns),
        )

    def test_each_media_loses_its_buffer_unless_it_is_drained(self):
        for media in "3dxp rram ssd ddr5-4800".split():
            with self.subTest(media):
                device = {"media": media, "capacity": "1GiB", "persistent": "1GiB"}
                self.assert_outcome(self.lose_power("10ms", device, requests=8), True, 0, 0)
                self.assert_outcome(self.lose_power("0", device, requests=8), False, 8, 1)

    def test_what_has_left_the_buffer_is_safe(self):
        event = self.lose_power("0", {"media": {"preset": "3dxp", "cache_size": "1KiB"}})
        self.assert_outcome(event, False, 1024 // 64, 1)

    def test_the_flush_takes_the_time_of_the_media(self):
        slow = {"media": {"preset": "3dxp", "write_latency": "300us"}}
        self.assert_near(self.lose_power("1ms", slow, requests=1)["flush_time_ns"], 300000, 0.01)
        self.assert_outcome(self.lose_power("290us", slow, requests=1), False, 1, 1)

    def test_a_port_gives_up_at_its_time_out_rounded_up(self):
        slow = {"media": {"preset": "3dxp", "write_latency": "300us"}}
        event = self.lose_power("1ms", slow, {"gpf_timeout": "41us"}, requests=1)
        self.assert_near(event["flush_time_ns"], 50000, 0.02)
        self.assert_outcome(event, False, 0, 0)

    def test_an_error_in_phase_1_makes_the_shutdown_dirty(self):
        scenario = expander({"requests": 1}, {}, {"media": "3dxp"}, {"gpf_timeout": "1us"})
        scenario["components"]["nic"] = {"kind": "type1", "cache": "256KiB"}
        scenario["links"]["to-nic"] = {"ends": ["cpu", "nic"]}
        scenario["workloads"]["load"] = load("nic", "cpu", footprint="256KiB", requests=4000)
        scenario["events"] = {"outage": outage(2000000, 1000000)}
        self.assert_outcome(self.simulate(scenario)["events"]["outage"], False, 0, 1)
        del scenario["components"]["cpu"]["gpf_timeout"]
        self.assert_outcome(self.simulate(scenario)["events"]["outage"], True, 0, 0)

    def test_a_viral_device_shuts_down_dirty(self):
        viral = {"viral": {"do": "viral", "part": "mem0", "at": "1ms"}}
        self.assert_outcome(self.lose_power(events=viral), False, 0, 1)

    def test_a_flushed_device_is_silent_until_it_has_been_reset(self):
        def posted(*times):
            error = {"do": "error", "part": "mem0", "severity": "correctable"}
            events = {f"e{i}": {**error, "at": at} for i, at in enumerate(times)}
            events["outage"] = outage(1000, 100000)
            result = self.simulate(expander({"requests": 1}, events=events))
            return result["links"]["slot0"]["up"]["io"]["posted"]

        self.assertEqual(posted("50us"), posted())
        self.assertGreater(posted("50ms"), posted())

    def test_version_1_1_has_no_flush(self):
        for where in "device", "host":
            with self.subTest(where):
                event = self.lose_power(**{where: {"version": "1.1"}}, requests=8)
                self.assertEqual((event["clean"], event["lost_lines"]), (False, 8))

    def test_volatile_memory_has_nothing_to_save(self):
        self.assert_outcome(self.lose_power(device={"media": "ideal"}), True, 0, None)

    def test_it_strikes_every_socket_of_a_domain_and_no_other_host(self):
        found = {"a": 0, "b": 0, "other": 7}
        scenario = {
            "components": {name: {"kind": "host"} for name in found},
            "links": {"between": {"ends": ["a", "b"]}},
            "buffers": {f"in-{name}": {"in": name, "size": "64B"} for name in found},
            "events": {"outage": {"do": "power-loss", "part": "b", "at": "10us", "budget": "1us"}},
            "workloads": {},
        }
        for name, value in found.items():
            steps = [f"store in-{name} 7", "delay 1ms", f"load in-{name} expect {value}"]
            scenario["workloads"][f"on-{name}"] = {"agent": f"{name}.core0", "script": steps}
        workloads = self.simulate(scenario)["workloads"].values()
        self.assertEqual([workload["reads"] for workload in workloads], [1, 1, 1])

    def test_power_cannot_fail_while_it_is_off(self):
        earlier = {"earlier": outage(4900000, 1000000)}
        self.assertEqual(self.lose_power(events=earlier)["skipped"], 1)

    def test_only_a_host_loses_power(self):
        scenario = expander(events={"outage": {"do": "power-loss", "part": "mem0"}})
        self.refused("run", self.save(scenario), saying="a host")


class Energy(CommandTest):
    """Each device holds one line, which takes its media 100 us or 300 us to write."""

    def scenario(self, host_power="0W", version="2.0", **supply):
        scenario = {
            "components": {"cpu": {"kind": "host", "flush_power": host_power}},
            "links": {},
            "workloads": {},
            "events": {"outage": {"do": "power-loss", "part": "cpu", "at": "1ms", **supply}},
        }
        for name, latency, power in ("fast", "100us", "10W"), ("slow", "300us", "2W"):
            media = {"preset": "3dxp", "write_latency": latency}
            device = {"kind": "type3", "media": media, "flush_power": power, "version": version}
            scenario["components"][name] = device
            scenario["links"][f"to-{name}"] = {"ends": ["cpu", name]}
            scenario["workloads"][f"on-{name}"] = load("cpu", name, read_share="0%", requests=1)
        scenario["components"]["other"] = {"kind": "host", "flush_power": "1kW"}
        return scenario

    def lose_power(self, **keys):
        return self.simulate(self.scenario(**keys))["events"]["outage"]

    def test_each_part_of_the_domain_draws_until_it_is_done(self):
        self.assert_near(self.lose_power()["flush_energy_uj"], 10 * 100 + 2 * 300, 0.01)
        self.assert_near(self.lose_power(host_power="50W")["flush_energy_uj"], 16600, 0.01)

    def test_what_a_flush_needs_is_just_enough(self):
        needed_nj = int(self.lose_power()["flush_energy_uj"] * 1000)
        enough = self.lose_power(energy=f"{needed_nj + 2}nJ")
        self.assertEqual((enough["clean"], enough["lost_lines"]), (True, 0))
        short = self.lose_power(energy=f"{needed_nj - 2}nJ")
        self.assertEqual((short["clean"], short["lost_lines"]), (False, 1))
        self.assertEqual(short["dirty_shutdowns"], {"fast": 0, "slow": 1})

    def test_the_power_ends_with_the_energy_or_the_time(self):
        for supply, time_ns, energy_uj, lost_lines in [
            ({"energy": "600uJ"}, 50000, 600, 2),
            ({"energy": "1.4mJ"}, 200000, 1400, 1),
            ({"energy": "1J", "budget": "50us"}, 50000, 600, 2),
        ]:
            with self.subTest(supply):
                event = self.lose_power(**supply)
                self.assert_near(event["flush_time_ns"], time_ns, 0.03)
                self.assert_near(event["flush_energy_uj"], energy_uj, 1e-6)
                self.assertEqual(event["lost_lines"], lost_lines)

    def test_every_outage_starts_afresh(self):
        once, twice = self.scenario(), self.scenario(repeat=2, every="50ms")
        for name in "on-fast", "on-slow":
            twice["workloads"][name]["start"] = "40ms"
        used = [self.simulate(s)["events"]["outage"]["flush_energy_uj"] for s in (once, twice)]
        self.assert_near(used[1], used[0], 0.001)

    def test_a_device_that_is_not_told_draws_until_the_cut(self):
        event = self.lose_power(version="1.1", budget="1ms")
        self.assert_near(event["flush_energy_uj"], 12000, 1e-6)

    def test_energy_that_nothing_draws_on_is_refused(self):
        events = {"outage": {"do": "power-loss", "part": "cpu", "energy": "1J"}}
        self.refused("run", self.save(expander(events=events)), saying="'flush_power'")

    def stated(self, scenario):
        """The time in ns and the power in mW of the GPF DVSEC, which is number 5 of vendor 1E98."""
        lines = self.flitsim("lspci", self.save(scenario)).stdout.splitlines()
        rows = [line.split(":", 1)[1] for line in lines if re.match("[0-9a-f]+: ", line)]
        dvsec = bytes.fromhex("".join(rows)).split(bytes.fromhex("981e00010500"))[1]
        return dvsec[0] * 10 ** dvsec[1] * 1000, int.from_bytes(dvsec[2:6], "little")

    def test_the_dvsec_states_the_power_and_a_time_that_the_worst_flush_keeps(self):
        self.assertEqual(self.stated(expander(device={"flush_power": "12.5W"})), (0, 12500))
        one_die = {"preset": "3dxp", "channels": 1, "dies": 1}
        one_bank = {"preset": "ddr4-3200", "channels": 1, "ranks": 1}
        for media, stride, at_ns in (one_die, "256B", 9000000), (one_bank, "128KiB", 50000):
            with self.subTest(media):
                writes = {"pattern": "stride", "stride": stride, "read_share": "0%"}
                device = {"media": media, "capacity": "1GiB", "persistent": "1GiB"}
                scenario = expander({**writes, "requests": 5000, "outstanding": 4}, {}, device)
                scenario["events"] = {"outage": outage(at_ns, 1000000)}
                taken_ns = self.simulate(scenario)["events"]["outage"]["flush_time_ns"]
                self.assertTrue(0.5 < taken_ns / self.stated(scenario)[0] <= 1, taken_ns)
