"""Two guests in one simulation, each on its own logical device of a pooled one."""

from guest import EXAMPLES, MIB, LinuxTest, needs_guest

SIZES = {"host0": 256 * MIB, "host1": 512 * MIB}
SECRETS = {"host0": "first secret....", "host1": "another secret.."}


@needs_guest("6.12")
class Pool(LinuxTest):
    def test_neither_sees_the_others_data(self):
        guests = dict(zip(SIZES, self.serve(EXAMPLES / "pool.yaml", list(SIZES), "6.12")))
        for host, guest in guests.items():
            listed = [(it["serial"], it["ram_size"]) for it in guest.json("cxl list -M")]
            self.assertEqual(listed, [(0x2001, SIZES[host])])
            self.assertEqual(guest.run("ram-region mem0"), "/dev/dax0.0\n")

        # The same addresses in both; and in the larger, where the smaller ends.
        for host, guest in guests.items():
            for offset in range(0, SIZES[host], 256 * MIB):
                self.assertEqual(guest.load("/dev/dax0.0", offset, 16), bytes(16))
                guest.run(f"printf '{SECRETS[host]}' | dax write /dev/dax0.0 {offset}")
        for host, guest in guests.items():
            self.assertEqual(guest.load("/dev/dax0.0", 0, 16).decode(), SECRETS[host])

        result = self.power_off(*guests.values())
        for host, ld, words in ("host0", "ld0", 2), ("host1", "ld1", 4):
            self.assertEqual(result["workloads"][host]["writes"], words)
            self.assertEqual(result["components"]["mem"][ld]["host"], host)
            self.assertEqual(result["components"]["mem"][ld]["writes"], words)
