"""Gen-Z from the outside: events, failures of links and managers, overload, and random fabrics."""

import random

from support import DEMO_TRACE, CommandTest, star

CHURN = {"read_share": "50%", "footprint": "16KiB", "outstanding": 32}


def at(time, verb, **keys):
    return {"at": time, "do": verb, **keys}


def managed(manager=(), **keys):
    """A star() with the manager fm, and with no workload unless `load` is given."""
    scenario = star(**keys)
    scenario["components"]["fm"] = {"kind": "genz-manager", **dict(manager)}
    scenario["links"]["home"] = {"ends": ["fm", "sw"]}
    return scenario if "load" in keys else {**scenario, "workloads": {}}


def lives(result, **fields):
    """The events that have these values."""
    return [life for life in result["genz"]["events"]["lives"] if fields.items() <= life.items()]


def errors(result):
    return sum(load["errors"] for load in result["workloads"].values())


class Failover(CommandTest):
    def run_example(self, *settings):
        settings = [f"--set={setting}" for setting in ("expect=[]", *settings)]
        return self.json("run", "genz-event-failover", *settings)

    def test_a_dead_primary_gets_33_packets_and_the_secondary_the_same_event_id(self):
        result = self.run_example()
        life = lives(result)[0]
        sent = life["transmissions"]
        self.assertEqual([packet["manager"] for packet in sent], ["primary"] * 33 + ["secondary"])
        for before, after in zip(sent, sent[1:33]):
            self.assertGreaterEqual(after["time_ns"] - before["time_ns"], 1e6)
            self.assertNotEqual(after["port"], before["port"])
        self.assertEqual(result["components"]["primary"]["manager"]["events_lost"], 33)
        self.assertEqual({turn["event_id"] for turn in life["managers"].values()}, {1})

    def test_with_all_dead_tracking_is_cleared(self):
        result = self.run_example(
            "events.both={do: kill, part: secondary}",
            "events.back={at: 90ms, do: revive, part: primary}")
        first, second = lives(result)
        self.assertEqual((first["sent"], first["fate"]), (66, "abandoned"))
        self.assertEqual((second["event_id"], second["sent"], second["fate"]), (2, 1, "halted"))

    def test_the_secondary_discovers_a_fabric_whose_primary_never_started(self):
        result = self.run_example("events.crash.at=boot")
        self.assertEqual(result["genz"]["fabric"]["mem"]["manager"], "secondary")
        self.assertEqual([life["sent"] for life in lives(result)], [1, 1])

    def test_the_boot_waits_for_no_manager_that_has_been_configured(self):
        result = self.run_example("components.pm={kind: genz-manager, role: primary}",
                                  "links.extra={ends: [pm, sw0]}")
        self.assertLess(result["genz"]["boot_time_ns"], 1e6)


class Events(CommandTest):
    def test_the_event_id_wraps_after_65535(self):
        press = at(0, "raise", part="mem0", event="attention-button", repeat=65537, every="10us")
        result = self.simulate(managed(events={"press": press}))
        events = result["components"]["mem0"]["events"]
        self.assertEqual(events["by_fate"]["halted"], 65537)
        self.assertEqual(events["last_event_id"], 1)

    def test_events_after_the_workloads_do_not_count_as_their_traffic(self):
        press = at(0, "raise", part="mem0", event="attention-button", repeat=5000, every="10us")
        result = self.simulate(managed(load={"requests": 10}, events={"press": press}))
        for link in result["links"].values():
            self.assertLess(link["down"]["utilization"], 0.1)

    def test_a_lost_halt_is_repaired_however_often_it_is_lost(self):
        for count in (1, 4, 5, 12):
            with self.subTest(count):
                result = self.simulate(managed(memory={"uert": "2ms"}, events={
                    "loss": at(0, "lose", part="mem0", packets="halt", count=count),
                    "press": at("1us", "raise", part="mem0", event="attention-button"),
                }))
                [life] = lives(result, component="mem0")
                self.assertEqual(life["fate"], "halted")
                self.assertGreater(life["ended_ns"], count * 1e6)

    def test_a_slow_manager_hears_again_but_acts_once(self):
        result = self.simulate(managed({"event_time": "3500us"}, memory={"uert": "1ms"}, events={
            "press": at(0, "raise", part="mem0", event="attention-button")}))
        manager = result["components"]["fm"]["manager"]
        self.assertEqual(lives(result)[0]["sent"], 4)
        self.assertEqual((manager["events_handled"], manager["events_duplicate"]), (1, 3))

    def test_an_overloaded_manager_loses_packets_but_no_event(self):
        scenario = managed({"queue_depth": 2}, memory={"count": 20, "uert": "1ms"}, events={
            "press": at(0, "raise", part="mem0", event="attention-button")})
        result = self.simulate(scenario)
        self.assertGreater(result["components"]["fm"]["manager"]["events_lost"], 20)
        self.assertEqual(result["genz"]["events"]["by_fate"]["halted"], 20)

    def test_causes_that_arise_from_the_model(self):
        forged = self.flitsim("encode", "genz", "kind=ControlWrite", "DCID=0x20", "SCID=0x10",
                              "VC=1", "payload=00").stdout.strip()
        cases = [
            ("access-violation", "cpu", {}, {"read_only": True}, []),
            ("access-violation", "cpu", {"akey": 3}, {"akeys": [4]}, []),
            ("malicious-packet", "cpu", {}, {}, [at(0, "send", part="cpu", packet=forged)]),
            ("fatal-media-error", "cpu", {}, {}, [at(0, "spoil", part="mem0", reason="fatal")]),
            ("containment", None, {}, {}, [at(0, "spoil", part="mem0", reason="fatal")]),
            ("excessive-rnr", None, {"rnr_limit": 5}, {},
             [at(0, "raise", part="mem0", event="low-power-entry")]),
            ("excessive-retries", None, {"retransmissions": 1}, {},
             [at(0, "lose", part="mem0", count=2)]),
            ("link-failure", None, {}, {}, [at(0, "cut", link="b")]),
            ("removal", "mem0", {}, {}, [at(0, "remove", part="mem0")]),
            ("new-peer", None, {}, {},
             [at("boot", "remove", part="mem0"), at(0, "insert", part="mem0")]),
        ]
        for cause, culprit, cpu, mem, events in cases:
            with self.subTest(cause):
                load = {"read_share": "50%", "footprint": "64B", "requests": 20, "outstanding": 1}
                result = self.simulate(managed(
                    requester={"cid": 0x10, **cpu}, memory={"cid": 0x20, **mem}, load=load,
                    events={f"e{i}": e for i, e in enumerate(events)}))
                self.assertEqual(lives(result, cause=cause, fate="halted")[0]["culprit"], culprit)


class Overload(CommandTest):
    def test_screens_bound_the_wait_and_without_them_the_report_shows_starvation(self):
        fair = self.json("run", "genz-rnr")
        self.assertEqual(sum(fair["groups"]["load"][kind] for kind in ("reads", "writes")), 12800)
        self.assertNotIn("starve", self.flitsim("run", "genz-rnr").stdout.split("Expectations")[0])

        unfair = ["run", "genz-rnr", "--set=components.mem.screens=false"]
        self.assertRegex(self.flitsim(*unfair, status=1).stdout, r"\d requests starved")
        self.assertGreater(self.json(*unfair, status=1)["genz"]["longest_wait_ns"],
                           3 * fair["genz"]["longest_wait_ns"])


class Traffic(CommandTest):
    def test_cutting_a_redundant_link_under_load_loses_no_acknowledged_write(self):
        for link in [f"trunk{i}" for i in range(6)]:
            for time in ("20us", "20333ns"):
                with self.subTest(link=link, time=time):
                    result = self.json(
                        "run", "genz-discovery", "--set=expect=[]",
                        "--set=genz.route_choice=spread",
                        f"--set=events.fault={{at: {time}, do: cut, link: {link}}}",
                        "--set=workloads.load.footprint=4KiB", "--set=workloads.load.outstanding=8",
                        "--set=workloads.load.duration=900us")
                    self.assertEqual(errors(result), 0)
                    self.assertGreater(result["genz"]["timeouts"], 0)
                    reads = sum(load["reads"] for load in result["workloads"].values())
                    self.assertEqual(result["checks"]["reads_checked"], reads)

    def test_a_manager_inside_a_requester_reroutes_while_data_requests_hold_every_tag(self):
        scenario = star({"outstanding": 8}, requester={"tags": 1},
                        events={"fault": at("20us", "cut", link="b")})
        scenario["components"]["far"] = {"kind": "genz-switch"}
        scenario["links"].update(c={"ends": ["sw", "far"]}, d={"ends": ["far", "mem0"]})
        result = self.simulate(scenario)
        self.assertEqual(errors(result), 0)
        self.assertLess(result["genz"]["longest_wait_ns"], 50e6)

    def test_a_component_without_multi_subnet_support_is_reported_in_its_subnet(self):
        result = self.json("run", "genz-subnets", "--set=expect=[]",
                           "--set=events.blame={at: 0, do: raise, "
                           "part: mem2, event: malicious-packet, culprit: old}")
        gcid = result["genz"]["fabric"]["old"]["gcid"]
        self.assertRegex(gcid, "^0002:")
        self.assertEqual(result["components"]["old"]["gcids"], [gcid])
        self.assertEqual(len(result["genz"]["routes"]["cpu2"]["old"]["path"]), 2)
        self.assertEqual(lives(result, culprit_gcid=gcid)[0]["culprit"], "old")

    def test_a_memory_that_goes_and_comes_back_gives_errors_but_no_wrong_data(self):
        result = self.simulate(star(
            {**CHURN, "offered": "100MB/s", "requests": 4500}, requester={"retransmissions": 2},
            events={"out": at("100us", "remove", part="mem0"),
                    "in": at("1ms", "insert", part="mem0")}))
        load = result["workloads"]["load"]
        self.assertGreater(load["errors"], 100)
        self.assertGreater(load["reads"], 1000)

    def test_every_media_keeps_its_deadlines_under_full_load(self):
        for media in ("ddr4-3200", "ddr5-4800", "rram", "3dxp", "ssd"):
            with self.subTest(media):
                load = {"read_share": "30%", "requests": 4000, "outstanding": 256}
                result = self.simulate(star(load, memory={"media": media, "rnr_interval": "5us"}))
                self.assertEqual((errors(result), result["genz"]["timeouts"]), (0, 0))

    def test_a_trace_is_compared_with_the_requesters_own_memory(self):
        load = {"trace": str(DEMO_TRACE), "baseline": "cpu", "requests": 100000}
        self.assertGreater(self.simulate(star(load))["workloads"]["load"]["slowdown"], 1)


def random_fabric(dice):
    """A ring of switches with chords, so that any one link between them may be cut."""

    def some(**choices):
        return {key: dice.choice(values) for key, values in choices.items() if dice.random() < 0.4}

    switches = [f"sw{i}" for i in range(dice.randint(2, 6))]
    parts = {name: {"kind": "genz-switch", **some(routes=[1, 4], latency=[0])} for name in switches}
    ends = [[a, b] for a, b in zip(switches, switches[1:] + switches[:1])]
    ends += [dice.sample(switches, 2) for _ in range(dice.randint(0, 2))]
    trunks = len(ends)
    for i in range(dice.randint(1, 3)):
        parts[f"cpu{i}"] = {"kind": "genz-requester", "retransmissions": 1000,
                            **some(tags=[3, 4096], timeout=["3us", "20us"], traffic_class=[1, 5])}
        parts[f"mem{i}"] = {"kind": "genz-memory", **some(queue_depth=[1, 9], cid_count=[2, 4]),
                            **some(media=["ideal", "rram"], screens=[False], rnr_interval=[0])}
    for role in dice.sample(["primary", "fabric", "secondary", "error"], dice.randint(0, 3)):
        parts[role] = {"kind": "genz-manager", "role": role, "retransmissions": 20}
    for name in list(parts)[len(switches):]:
        ends += [[name, switch] for switch in dice.sample(switches, dice.randint(1, 2))]
    links = {f"l{i}": {"ends": pair, **some(lanes=[1, 4], credits=[1, 5], virtual_channels=[2, 32]),
                       **some(bit_error_rate=[1e-6, 1e-5], flight_time=[0, "2us"])}
             for i, pair in enumerate(ends)}
    memories = [name for name in parts if name.startswith("mem")]
    workloads = {f"on-{name}": {"agent": name, "target": dice.choice(memories), "requests": 1500,
                                **CHURN, **some(cached=[True], footprint=["128B", "1MiB"])}
                 for name in parts if name.startswith("cpu")}
    link = f"l{dice.randrange(trunks)}"
    events = {"cut": at(f"{dice.randint(0, 9000)}ns", "cut", link=link),
              "mend": at(f"{dice.choice([10, 30, 5000])}us", "restore", link=link)}
    return {"components": parts, "links": links, "workloads": workloads, "events": events,
            "genz": some(route_choice=["spread"], fps_codes=[[3, 0, 1]])}


class RandomFabrics(CommandTest):
    def test_each_carries_its_traffic_and_bytes_change_nothing(self):
        for seed in [*range(40), 62, 220, 361, 447, 502, 630, 634]:
            with self.subTest(seed):
                scenario = {"seed": seed, **random_fabric(random.Random(seed))}
                result = self.simulate(scenario)
                self.assertEqual(result["genz"]["undiscovered"], [])
                self.assertEqual(errors(result), 0)
                self.assertLess(result["genz"]["boot_time_ns"], 1e9)
                self.assertEqual(self.simulate(scenario, "--bytes")["digest"], result["digest"])
