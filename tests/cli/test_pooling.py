"""Memory that moves between hosts, hosts that lose power beside others, and quality of service."""

import random
from itertools import product

from support import HALVED, MEMORY, SANITIZED, CommandTest
from support import errors_of, event, keeper, rack, script, traffic

MOVES = 600 if SANITIZED else 10200
OUTAGES = 15 if SANITIZED else 100
QUICK = {"train_time": "500ns"}
LATE = {"start": "1ms", "requests": 20}


def bind(at_ns, part, to, **keys):
    return event("bind", at_ns, part=part, to=to, **keys)


def unbind(at_ns, part, **keys):
    return event("unbind", at_ns, part=part, **keys)


def outage(at_ns, budget_ns, part="h0"):
    return event("power-loss", at_ns, part=part, budget=f"{budget_ns}ns", duration="1us")


class RandomMoves(CommandTest):
    """Each host has one workload on each memory, so they all use the same few lines of it. The
    checks expect zeros there after a move from another host, and else the host's own stores."""

    DEVICES = {
        "whole": MEMORY,
        "gentle": MEMORY,
        "way": MEMORY,
        "mld": {**MEMORY, "logical_devices": 4},
        # Its responses come when a move that did not wait for them would be over.
        "slow": {**HALVED, "media": {"preset": "ideal", "read_latency": "50us"}},
    }
    MOVING = ["whole", "gentle", "pair", "mld.ld0", "slow.ld0"]
    STAYING = {"mld.ld2": "h3", "slow.ld1": "h3", "mld.ld3": "h0"}
    HOSTS = {"h0": {}, "h1": {"cached": True}, "h2": {"agent": "h2.core0"}}
    GAP_NS = 160000

    def plan(self, dice, memory):
        """Gives the events of one memory, and how many of them take it to another host."""
        events, at_ns, latest, changes = [], 0, "h0", 0
        for nth in range(MOVES // len(self.MOVING)):
            at_ns += dice.randrange(2 * self.GAP_NS)
            warning = memory == "gentle" or dice.random() < 0.5
            if nth == 0 or dice.random() < 0.2:
                events.append(unbind(at_ns, memory, warning=warning))
                continue
            host = dice.choice(list(self.HOSTS))
            events.append(bind(at_ns, memory, host, warning=warning))
            changes += host != latest
            latest = host
        return events, changes

    def test_no_host_reads_what_another_wrote_and_bystanders_see_nothing(self):
        dice = random.Random(1)
        plans = {memory: self.plan(dice, memory) for memory in self.MOVING}
        events = {f"e{i}": it for i, it in enumerate(e for plan, _ in plans.values() for e in plan)}
        pace = {"duration": f"{MOVES // len(self.MOVING) * self.GAP_NS}ns", "offered": "6MB/s"}
        workloads = {
            f"{host}-{memory.replace('.', '-')}": {
                **traffic(host, memory, footprint="512B", outstanding=4, **pace),
                **keys,
            }
            for (host, keys), memory in product(self.HOSTS.items(), self.MOVING)
        }
        for i, (target, agent) in enumerate(self.STAYING.items()):
            workloads[f"bystander{i}"] = traffic(agent, target, outstanding=4, **pace)
        regions = {"pair": {"devices": ["way", "mld.ld1"]}}
        host = {"cache": "512B"}
        scenario = rack(self.DEVICES, workloads, events, 4, host=host, down=QUICK, regions=regions)
        result = self.simulate(scenario)

        self.assertEqual([it["done"] for it in result["events"].values()], [1] * MOVES)
        for memory, (_, changes) in plans.items():
            moves = [it for it in result["events"].values() if it["part"] == memory]
            cleared = sum(it.get("cleared", 0) for it in moves)
            self.assertEqual(cleared, changes * (2 if memory == "pair" else 1), memory)
        for name, workload in result["workloads"].items():
            self.assertGreater(min(workload["reads"], workload["writes"]), MOVES // 10, name)
            is_spared = "bystander" in name or "gentle" in name
            self.assertEqual(workload["errors"] == 0, is_spared, name)
        self.assertGreater(result["components"]["sw"]["unreachable"], MOVES // 20)


class Moves(CommandTest):
    def test_memory_is_cleared_for_another_domain_and_only_then(self):
        for (device, part), warning, cascade in product(
            [(MEMORY, "mem"), (HALVED, "mem.ld1"), ({**MEMORY, "media": "3dxp"}, "mem")],
            (True, False),
            (False, True),
        ):
            with self.subTest(device=device, warning=warning, cascade=cascade):
                first = ["store 0 7", "flush 0", "delay 1ms", "load 0 expect 7", "flush 0"]
                second = ["load 0 expect 0", "store 0 8", "flush 0"]
                workloads = {
                    "first": script("h0", part, *first, "delay 2ms", "load 0 expect 0"),
                    "second": script("h1", part, *second),
                }
                events = {
                    "away": unbind(100000, part, warning=warning),
                    "again": bind(200000, part, "h0"),
                    "over": bind(1500000, part, "h1", warning=warning),
                    "back": bind(2000000, part, "h0", warning=warning),
                }
                result = self.simulate(rack({"mem": device}, workloads, events, 2, cascade))
                cleared = [it.get("cleared") for it in result["events"].values()]
                self.assertEqual(cleared, [None, 0, 1, 1])
                self.assertEqual([it["reads"] for it in result["workloads"].values()], [2, 1])

    def test_the_sockets_of_a_domain_keep_it(self):
        events = {"away": unbind(10000, "mem"), "over": bind(20000, "mem", "h1")}
        scenario = rack({"mem": MEMORY}, {"user": keeper("h0", "mem", 7)}, events, 2)
        scenario["links"]["sockets"] = {"ends": ["h0", "h1"]}
        result = self.simulate(scenario)
        self.assertEqual(result["events"]["over"]["cleared"], 0)
        self.assertEqual(result["workloads"]["user"]["reads"], 1)

    def test_a_run_ends_and_says_so_if_memory_never_comes(self):
        user = {"user": traffic("h0", "mem", requests=1000)}
        scenario = rack({"mem": MEMORY}, user, {"away": unbind(5000, "mem")})
        user = self.simulate(scenario)["workloads"]["user"]
        self.assertEqual((user["waits_for"], user["errors"]), ("mem", 0))
        self.assertIn("user: left waiting for mem", self.flitsim("run", self.save(scenario)).stdout)

        scenario["events"]["away"]["warning"] = False
        user = self.simulate(scenario)["workloads"]["user"]
        self.assertEqual(user["reads"] + user["writes"] + user["errors"], 1000)
        self.assertNotIn("waits_for", user)

    def test_users_wait_even_if_their_host_could_not_be_warned(self):
        events = {
            "cut": event("cut", 1000, link="up0"),
            "away": unbind(2000, "mem"),
            "restore": event("restore", 9000, link="up0"),
        }
        user = {"user": traffic("h0", "mem", **LATE)}
        result = self.simulate(rack({"mem": MEMORY}, user, events))
        self.assertEqual(result["workloads"]["user"]["waits_for"], "mem")

    def test_memory_that_cannot_be_cleared_goes_to_nobody(self):
        events = {"cut": event("cut", 1000, link="to-mem"), "over": bind(2000, "mem", "h1")}
        users = {f"on-{host}": traffic(host, "mem", requests=1) for host in ("h0", "h1")}
        result = self.simulate(rack({"mem": MEMORY}, users, events, 2))
        self.assertIn("cannot be cleared", result["events"]["over"]["reason"])
        self.assertEqual(result["components"]["mem"]["host"], "none")

    def test_a_move_that_cannot_end_is_a_violation(self):
        lossy = {"mem": {**HALVED, "flaws": ["drop-response"]}}
        user = {"user": traffic("h0", "mem.ld0", requests=200, outstanding=8)}
        events = {"away": unbind(100000, "mem.ld0", warning=False)}
        [violation] = self.simulate(rack(lossy, user, events), status=1)["checks"]["violations"]
        self.assertIn("the event away never ends", violation["message"])

    def test_a_link_may_bounce_at_any_moment_of_a_move(self):
        workloads = {
            "old": traffic("h0", "mem.ld0", cached=True, duration="1us"),
            "new": traffic("h1", "mem.ld0", **LATE),
        }
        for at_ns in range(2000, 9000, 700 if SANITIZED else 70):
            events = {
                "over": bind(1000, "mem.ld0", "h1"),
                "cut": event("cut", at_ns, link="to-mem"),
                "restore": event("restore", at_ns + 1, link="to-mem"),
            }
            scenario = rack({"mem": HALVED}, workloads, events, 2, down={"train_time": 0})
            new = self.simulate(scenario)["workloads"]["new"]
            self.assertEqual(new["reads"] + new["writes"], 20, at_ns)

    def test_viral_does_not_move_with_a_logical_device(self):
        workloads = {"old": traffic("h0", "mem.ld0", duration="20us")}
        workloads["new"] = traffic("h1", "mem.ld0", **LATE)
        events = {"viral": event("viral", 5000, part="mem.ld0")}
        events["over"] = bind(30000, "mem.ld0", "h1")
        result = self.simulate(rack({"mem": HALVED}, workloads, events, 2))
        self.assertEqual(list(errors_of(result)), ["old"])
        self.assertGreater(result["workloads"]["new"]["reads"], 0)

    def test_the_logs_of_a_device_are_those_of_all_its_hosts(self):
        glitch = event("error", 1000, part="mem", severity="correctable", repeat=2, every="1ms")
        events = {"glitch": glitch, "over": bind(100000, "mem", "h1")}
        user = {"user": traffic("h0", "mem", requests=1)}
        result = self.simulate(rack({"mem": MEMORY}, user, events, 2))
        self.assertEqual(result["components"]["mem"]["ras"]["correctable"], 2)


class FirstHosts(CommandTest):
    def test_a_buffer_is_in_the_host_of_its_first_user(self):
        scenario = rack({"mem": MEMORY, "mld": HALVED}, {}, hosts=2)
        scenario["pools"] = {"pool": {"hosts": ["h0", "h1"], "devices": ["mld"]}}
        scenario["buffers"] = {"a": {"in": "mem"}, "b": {"in": "pool"}}
        scenario["workloads"]["user"] = {"agent": "h1", "script": ["load a", "load b"]}
        parts = self.simulate(scenario)["components"]
        self.assertEqual((parts["mem"]["host"], parts["mem"]["reads"]), ("h1", 1))
        self.assertEqual((parts["mld"]["ld1"]["host"], parts["mld"]["ld1"]["reads"]), ("h1", 1))

    def test_the_order_of_events_in_the_file_gives_memory_to_nobody(self):
        events = {"later": bind(200000, "mem", "h0"), "first": bind(1000, "mem", "h1")}
        result = self.simulate(rack({"mem": MEMORY}, {}, events, 2))
        self.assertEqual([it["cleared"] for it in result["events"].values()], [1, 0])

    def test_a_second_user_needs_an_event(self):
        users = {f"on-{host}": traffic(host, "pair") for host in ("h0", "h1")}
        regions = {"pair": {"devices": ["a", "b"]}}
        scenario = rack({"a": MEMORY, "b": MEMORY}, users, hosts=2, regions=regions)
        self.refused("run", self.save(scenario), saying="{do: bind, part: pair, to: h1}")


class PowerLoss(CommandTest):
    PMEM = {**MEMORY, "media": "3dxp"}
    DEVICES = {
        "pmem": PMEM,
        "mld": {**MEMORY, "media": "ddr5-4800", "persistent": "1GiB", "logical_devices": 2},
        "nic": {"kind": "type1", "cache": "1KiB"},
    }
    LOADS = {
        "plain": traffic("h0", "pmem"),
        "cached": traffic("h0", "mld.ld0", cached=True, footprint="4KiB"),
        "device": traffic("nic", "pmem", footprint="4KiB"),
        "dma": traffic("nic", "mld.ld0", path="io"),
        "other": traffic("h1", "mld.ld1", offered="10MB/s"),
    }

    def run_outages(self, outages, until_ns, cascade):
        loads = {name: {**keys, "duration": f"{until_ns}ns"} for name, keys in self.LOADS.items()}
        events = {f"outage{i}": it for i, it in enumerate(outages)}
        result = self.simulate(rack(self.DEVICES, loads, events, 2, cascade, {"cache": "2KiB"}))
        self.assertEqual([it["done"] for it in result["events"].values()], [1] * len(outages))
        self.assertNotIn("other", errors_of(result))
        self.assertLess(result["workloads"]["other"]["read_latency_ns"]["max"], 5000)
        return result

    def strike(self, budget_of, cascade):
        """Each outage comes at a random time after the last is over."""
        dice = random.Random(cascade)
        trial = self.run_outages([outage(3000, 0)], 40000, cascade)["events"]["outage0"]
        outages, at_ns = [], 0
        for _ in range(OUTAGES):
            at_ns += 5000 + dice.randrange(5000)
            budget_ns = budget_of(dice)
            outages.append(outage(at_ns, budget_ns))
            at_ns += int(trial["time_ns"]) + budget_ns
        result = self.run_outages(outages, at_ns, cascade)
        for name, workload in result["workloads"].items():
            self.assertGreater(min(workload["reads"], workload["writes"]), OUTAGES, name)
        return result

    def test_every_completed_write_survives_a_flush_that_finishes(self):
        for cascade in False, True:
            result = self.strike(lambda dice: 100000, cascade)
            for it in result["events"].values():
                self.assertEqual((it["clean"], it["lost_lines"]), (True, 0))
                self.assertEqual(it["dirty_shutdowns"], {"pmem": 0, "mld.ld0": 0})
            self.assertEqual(errors_of(result), {})

    def test_a_short_budget_loses_data_and_never_in_silence(self):
        for cascade in False, True:
            result = self.strike(lambda dice: dice.randrange(dice.choice([2000, 9000])), cascade)
            before = 0
            for it in result["events"].values():
                count = sum(it["dirty_shutdowns"].values())
                self.assertIn(count - before, [0] if it["clean"] else [1, 2])
                self.assertFalse(it["clean"] and it["lost_lines"] > 0)
                before = count
            losses = sum(it["lost_lines"] > 0 for it in result["events"].values())
            self.assertGreater(losses, OUTAGES // 3)

    def test_a_logical_device_loses_its_own_buffer_and_no_other(self):
        for media, budget_ns, found in ("3dxp", 0, 0), ("3dxp", 100000, 7), ("ideal", 100000, 0):
            with self.subTest(media=media, budget_ns=budget_ns):
                users = {"struck": keeper("h0", "mem.ld0", found)}
                users["other"] = keeper("h1", "mem.ld1", 7)
                events = {"outage": outage(10000, budget_ns)}
                result = self.simulate(rack({"mem": {**HALVED, "media": media}}, users, events, 2))
                self.assertEqual([it["reads"] for it in result["workloads"].values()], [1, 1])

    def test_a_time_out_in_phase_1_makes_the_shutdown_dirty(self):
        devices = {"pmem": self.PMEM, "nic": {"kind": "type1", "cache": "256KiB"}}
        loads = {"dirty": traffic("nic", "h0", footprint="256KiB", requests=4000, outstanding=64)}
        for cascade, (timeout, count) in product((False, True), [("1us", 1), ("1s", 0)]):
            events = {"outage": outage(1000000, 1000000)}
            scenario = rack(devices, loads, events, 1, cascade, {"gpf_timeout": timeout})
            it = self.simulate(scenario)["events"]["outage"]
            self.assertEqual((it["clean"], it["dirty_shutdowns"]), (count == 0, {"pmem": count}))

    def test_memory_that_is_not_bound_keeps_its_power_and_draws_none(self):
        devices = {name: {**MEMORY, "flush_power": "1W"} for name in ("mem", "spare")}
        steps = ["store 0 7", "flush 0", "store 64 8", "delay 1ms", "load 0 expect 7", "load 64"]
        events = {
            "pull": unbind(5000, "mem", warning=False),
            "outage": outage(20000, 100000),
            "back": bind(500000, "mem", "h0"),
        }
        result = self.simulate(rack(devices, {"user": script("h0", "mem", *steps)}, events))
        user = result["workloads"]["user"]
        self.assertEqual((user["reads"], user["poisoned"]), (1, 1))
        self.assertLess(result["events"]["outage"]["flush_energy_uj"], 1)

    def test_it_may_come_during_a_reset_or_another_boot(self):
        devices = {"mem": MEMORY, "late": MEMORY}
        for at_ns in range(1000, 70000, 9000 if SANITIZED else 1500):
            events = {
                "reset": event("reset", 1000, part="mem", duration="20us"),
                "outage": outage(at_ns, 0),
                "cut": event("cut", at_ns + 45000, link="up0"),
                "restore": event("restore", at_ns + 45001, link="up0"),
                "add": bind(500000, "late", "h0"),
            }
            users = {f"on-{name}": traffic("h0", name, **LATE) for name in devices}
            result = self.simulate(rack(devices, users, events))
            self.assertEqual(errors_of(result), {}, at_ns)
            self.assertLess(result["sim_time_ns"], 1100000, at_ns)


class QualityOfService(CommandTest):
    def rates(self, qos, outstanding, media="ddr5-4800", **keys):
        """In GB/s, of hosts that each keep that many requests open on a logical device."""
        loads = {
            f"w{i}": {"agent": f"h{i}", "target": f"mem.ld{i}", "outstanding": count, **keys}
            for i, count in enumerate(outstanding)
        }
        for load in loads.values():
            load.update(duration="80us", warmup="20us")
        device = {"kind": "type3", "logical_devices": len(loads), "qos": qos, "media": media}
        result = self.simulate(rack({"mem": device}, loads, hosts=len(loads)))
        return [it["gb_per_s"] for it in result["workloads"].values()]

    def test_without_it_the_greedy_win(self):
        greedy, modest = self.rates(False, [1024, 200])
        self.assertGreater(greedy, 3 * modest)
        greedy, modest = self.rates(True, [1024, 200])
        self.assert_near(greedy, modest, 0.15)

    def test_shares_are_held_to_three_points(self):
        for shares in [75, 25], [90, 10], [40, 30, 20, 10]:
            rates = self.rates({"shares": [f"{it}%" for it in shares]}, [1024] * len(shares))
            self.assertGreater(sum(rates), 30)
            for rate, share in zip(rates, shares):
                self.assertAlmostEqual(100 * rate / sum(rates), share, delta=3)

    def test_a_share_that_is_not_used_goes_to_the_others(self):
        self.assertGreater(self.rates({"shares": ["90%", "10%"]}, [1, 1024])[1], 28)

    def test_limits_are_held_to_a_fifth_on_an_idle_device(self):
        for limit, read_share in product((2, 10), ("100%", "0%")):
            qos = {"limits": [f"{limit}GB/s", "none"]}
            self.assert_near(self.rates(qos, [256, 1], read_share=read_share)[0], limit, 0.2)

    def test_a_limit_leaves_the_others_all_of_the_link(self):
        def second(qos):
            room = {"optimal": 4096, "moderate": 4096, "severe": 4096}
            return self.rates({**room, **qos}, [1, 1024], "ideal", read_share="67%")[1]

        self.assert_near(second({"limits": ["2GB/s", "none"]}), second({}), 0.02)
