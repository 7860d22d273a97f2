"""Linux 6.1, which has no volatile regions and reads no events, on the demo's scenario."""

from guest import EXAMPLES, MIB, LinuxTest, needs_guest


@needs_guest("6.1")
class OlderLinux(LinuxTest):
    def test_it_lists_the_devices_and_makes_a_persistent_region(self):
        (guest,) = self.serve(
            EXAMPLES / "demo.yaml", ["cpu"], "6.1", "--set", "components.right.capacity=1GiB"
        )
        self.assertRegex(guest.run("uname -r"), r"^6\.1\.")
        self.assertEqual(
            {serial: (it["ram_size"], it["pmem_size"]) for serial, it in guest.memdevs().items()},
            {0x1001: (256 * MIB, 256 * MIB), 0x1002: (768 * MIB, 256 * MIB)},
        )
        region = guest.json("cxl create-region -m -d decoder0.0 mem0 mem1")
        self.assertEqual((region["interleave_ways"], region["decode_state"]), (2, "commit"))
        self.power_off(guest)
