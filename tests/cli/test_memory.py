"""The simulator's own memory grows with what is written, and with nothing else."""

import unittest

from support import SANITIZED, CommandTest, expander

MIB = 1 << 20


@unittest.skipIf(SANITIZED, "the sanitizer's own memory hides the program's")
class Memory(CommandTest):
    def peak(self, scenario, *arguments, **options):
        return self.simulate(scenario, *arguments, **options)["speed"]["peak_rss_bytes"]

    def test_ten_times_the_requests_take_the_same(self):
        load = {"footprint": "1MiB", "read_share": "33%", "outstanding": 256}
        short, long = (self.peak(expander({**load, "requests": n})) for n in (200000, 2000000))
        self.assertLess(long - short, MIB / 2)

    def test_an_untouched_terabyte_is_nearly_free(self):
        scenario = expander({"requests": 1000})
        without = self.peak(scenario)
        scenario["components"]["big"] = {"kind": "type3", "capacity": "1TiB"}
        scenario["links"]["slot1"] = {"ends": ["cpu", "big"]}
        self.assertLess(self.peak(scenario) - without, MIB)

    def test_a_baseline_does_not_hoard_a_piped_trace(self):
        lines = "".join(f"{64 * i:#x} {'RRW'[i % 3]}\n" for i in range(10000)).encode()
        scenario = expander({"trace": "-", "baseline": "cpu"})
        short, long = (self.peak(scenario, stdin=lines * n) for n in (6, 60))
        self.assertLess(long - short, MIB)

    def test_the_figure_is_real(self):
        def peak(footprint):
            load = {"pattern": "sequential", "read_share": "0%", "requests": 262144}
            return self.peak(expander({**load, "footprint": footprint}))

        self.assertGreater(peak("16MiB") - peak("1MiB"), 10 * MIB)
