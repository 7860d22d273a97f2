"""What the keys of a workload, a region and a group do to a run."""

from support import CommandTest, expander

LINES_PER_PAGE = 64


def devices(count, **load):
    scenario = expander()
    scenario["components"] = {
        "cpu": {"kind": "host"},
        "mem": {"kind": "type3", "media": "ideal", "count": count},
    }
    scenario["links"] = {"slot": {"ends": ["cpu", "mem"], "lanes": 4}}
    scenario["workloads"]["load"].update(load)
    return scenario


class Schedules(CommandTest):
    def test_a_closed_loop_obeys_littles_law(self):
        load = self.load({"outstanding": 32, "requests": 20000})
        self.assert_near(load["gb_per_s"], 32 * 64 / load["read_latency_ns"]["mean"], 0.01)

    def test_read_share(self):
        load = self.load({"read_share": "30%", "requests": 20000})
        self.assertEqual(load["reads"] + load["writes"], 20000)
        self.assert_near(load["reads"], 6000, 0.04)

    def test_a_warm_up_is_checked_but_not_measured(self):
        result = self.simulate(expander({"requests": 1000, "warmup": 400}))
        self.assertEqual(result["workloads"]["load"]["reads"], 600)
        self.assertEqual(result["checks"]["reads_checked"], 1000)

    def test_a_warm_up_does_not_lower_the_bandwidth(self):
        for warmup in 5000, "6us":
            load = self.load({"outstanding": 1024, "requests": 10000, "warmup": warmup})
            self.assert_near(load["gb_per_s"], 52.55, 0.003)

    def test_a_warm_up_fills_the_cache(self):
        load = {"cached": True, "pattern": "sequential", "footprint": "64KiB", "outstanding": 1}
        warm = self.load({**load, "requests": 3072, "warmup": 1024})
        self.assertEqual(warm["read_latency_ns"]["max"], 10)

    def test_start_duration_and_warm_up_as_times(self):
        load = {"offered": "6.4GB/s", "arrivals": "even"}  # one every 10 ns
        result = self.simulate(
            expander({**load, "start": "50us", "duration": "20us", "warmup": "5us"})
        )
        self.assertEqual(result["workloads"]["load"]["reads"], 1520)  # 20 were in flight
        self.assertAlmostEqual(result["workloads"]["load"]["run_time_ns"], 15200, delta=20)
        self.assertAlmostEqual(result["sim_time_ns"], 70200, delta=500)

    def test_until_ends_the_run_with_requests_in_flight(self):
        result = self.simulate(expander(until="10us"))
        self.assertEqual((result["sim_time_ns"], result["partial"]), (10000, False))
        self.assert_near(result["workloads"]["load"]["reads"], 64 * 10000 / 210, 0.03)

    def test_an_offered_load_is_carried_up_to_capacity(self):
        for offered, carried in (5, 5), (40, 40), (80, 52.6):
            load = self.load({"offered": f"{offered}GB/s", "requests": 30000})
            self.assert_near(load["gb_per_s"], carried, 0.025)

    def test_poisson_arrivals_queue_more_than_even_ones(self):
        even, poisson = (
            self.load({"offered": "48GB/s", "arrivals": kind, "requests": 20000})["read_latency_ns"]
            for kind in ("even", "poisson")
        )
        self.assertGreater(poisson["p99"], even["p99"] + 10)

    def test_a_statistic_of_no_samples_is_null(self):
        load = self.load(until="20ns")
        self.assertEqual(load["reads"], 0)
        for key in "gb_per_s", "read_latency_ns", "write_stages_ns", "bottleneck", "trace":
            self.assertIsNone(load[key], key)


class Placement(CommandTest):
    def test_an_interleave_set_shares_the_load_and_adds_up_its_links(self):
        for ways in 2, 3, 4, 6:
            with self.subTest(ways):
                scenario = devices(
                    ways, target="set", pattern="sequential", requests=48000, outstanding=1024
                )
                scenario["regions"] = {"set": {"devices": ["mem"]}}
                result = self.simulate(scenario)
                for way in range(ways):
                    self.assertEqual(result["components"][f"mem{way}"]["reads"], 48000 / ways)
                self.assert_near(result["workloads"]["load"]["gb_per_s"], ways * 13.14, 0.02)

    def test_a_stride_of_the_whole_set_hits_one_device(self):
        scenario = devices(2, target="set", pattern="stride", stride="2KiB", requests=1000)
        scenario["regions"] = {"set": {"devices": ["mem"], "granularity": "1KiB"}}
        components = self.simulate(scenario)["components"]
        self.assertEqual([components[name]["reads"] for name in ("mem0", "mem1")], [1000, 0])

    def test_pages_follow_the_weights(self):
        load = {"target": {"mem0": "25%", "cpu": "rest"}, "pattern": "sequential"}
        result = self.simulate(expander({**load, "requests": 100 * LINES_PER_PAGE}))
        self.assertEqual(result["workloads"]["load"]["pages"], {"mem0": 25, "cpu": 75})
        self.assertEqual(result["components"]["mem0"]["reads"], 25 * LINES_PER_PAGE)

    def test_a_trace_that_outgrows_its_target_is_an_error(self):
        self.write("trace", "0x0 R\n0x1000 R\n0x2000 R\n")
        scenario = self.save(expander({"trace": "trace"}, device={"capacity": "8KiB"}))
        self.refused("run", scenario, saying="the target is full after 2 pages")

    def test_a_group_is_the_sum_of_its_members(self):
        scenario = devices(3, target="mem", requests=3000)
        result = self.simulate(scenario, "--set", "links.slot2.lanes=1")
        group, members = result["groups"]["load"], list(result["workloads"].values())
        self.assertEqual(group["members"], ["load0", "load1", "load2"])
        self.assertEqual(group["reads"], 9000)
        self.assertEqual(group["run_time_ns"], members[2]["run_time_ns"])
        self.assertLess(members[2]["gb_per_s"], members[0]["gb_per_s"] / 3)
        means = [member["read_latency_ns"]["mean"] for member in members]
        self.assertAlmostEqual(group["read_latency_ns"]["mean"], sum(means) / 3, places=4)


class Baseline(CommandTest):
    def test_it_is_the_run_on_the_other_target(self):
        chase = {"pattern": "chase", "requests": 1000}
        load = self.load({**chase, "baseline": "cpu"})
        local = self.load({**chase, "target": "cpu"})
        self.assertEqual(load["baseline"], {key: local[key] for key in load["baseline"]})
        self.assert_near(load["slowdown"], load["run_time_ns"] / local["run_time_ns"], 1e-6)

    def test_with_a_duration_it_compares_the_work_done(self):
        load = self.load({"pattern": "chase", "duration": "200us", "baseline": "cpu"})
        self.assert_near(load["slowdown"], load["baseline"]["reads"] / load["reads"], 0.01)


class External(CommandTest):
    def test_an_external_workload_needs_a_program(self):
        workload = "workloads.load={agent: cpu, target: mem0, pattern: external}"
        self.refused("run", "expander", "--set", workload, saying="only a program can drive")
