"""The session that docs/linux.md shows, typed into the demo's guest."""

import re

from guest import EXAMPLES, LinuxTest, needs_guest
from test_docs import blocks, pattern_of


@needs_guest("6.12")
class Manual(LinuxTest):
    def test_each_command_prints_what_is_shown(self):
        session = "".join(blocks("linux.md", "text"))
        steps = re.findall(r"^guest# (.*)\n((?:(?!guest# ).*\n)*)", session, re.MULTILINE)
        self.assertGreater(len(steps), 10)
        (guest,) = self.serve(EXAMPLES / "demo.yaml", ["cpu"], "6.12")
        for command, shown in steps:
            self.assertRegex(guest.run(command), pattern_of(shown), command)
        self.power_off(guest)
