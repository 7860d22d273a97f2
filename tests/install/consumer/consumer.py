"""A user's script. It prints the result of the example `slowdown` for a trace."""

import json
import sys

import flitsim

print(json.dumps(flitsim.run("slowdown", trace=sys.argv[1])))
