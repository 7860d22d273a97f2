"""Gen-Z scenarios that several end-to-end tests share."""


def star(cpu=(), mem=(), load=None, manager=None, **top):
    """cpu, mem and perhaps the manager fm on the switch sw; the workload `load` if it has keys."""
    scenario = {
        "components": {
            "cpu": {"kind": "genz-requester", **dict(cpu)},
            "mem": {"kind": "genz-memory", "media": "ideal", **dict(mem)},
            "sw": {"kind": "genz-switch"},
        },
        "links": {"up": {"ends": ["cpu", "sw"]}, "down": {"ends": ["mem", "sw"]}},
        **top,
    }
    if manager is not None:
        scenario["components"]["fm"] = {"kind": "genz-manager", **manager}
        scenario["links"]["home"] = {"ends": ["fm", "sw"]}
    if load is not None:
        scenario["workloads"] = {"load": {"agent": "cpu", "target": "mem", **load}}
    return scenario


def lives(result, **fields):
    """The events that have these values."""
    return [life for life in result["genz"]["events"]["lives"] if fields.items() <= life.items()]


def errors(result):
    return sum(load["errors"] for load in result["workloads"].values())
