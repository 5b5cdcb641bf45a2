"""Input past each of ibfabricerr's limits."""

import json
import os
import resource

from .tools import run


def many_ports(line):
    return "".join(line.format(guid=n // 200 + 1, port=n % 200 + 1) for n in range(500_001))


PAST_A_LIMIT = {
    "endless snapshot": (["--from-file", "/dev/zero"], None),
    "endless name map": (["--node-name-map", "/dev/zero"], None),
    "endless thresholds": (["--threshold-file", "/dev/zero"], None),
    "endless cache": (["--load-cache", "/dev/zero"], None),
    "long line": (["--node-name-map"], lambda: "0x1 " + "x" * 70_000),
    "deep JSON": (["--from-file"], lambda: '{"ports": ' + "[" * 10**6 + "]" * 10**6 + "}"),
    "snapshot ports": (["--from-file"], lambda: '{"ports": [' + many_ports('{{"guid": "{guid:x}", "port": {port}}},') + "{}]}"),
    "text ports": (["--from-file"], lambda: 'Errors for "x"\n' + many_ports("GUID {guid:x} port {port}:\n")),
    "large state": (["--from-file", "/dev/null", "--state"], lambda: "x"),
    "cache ports": (["--load-cache"], lambda: "\x2b\x83\xe7\x8f\1\0\0\0" + "\x7f" * 20),
    "endless plan": (["--expect", "/dev/zero"], None),
    "plan rows": (["--expect"], lambda: "name,port,peer_name,peer_port\n" + many_ports("leaf{guid},{port},gpu,1\n")),
    "long plan rows": (["--expect"], lambda: "name,port,peer_name,peer_port,rack,peer_rack\n" + many_ports(
        "a-leaf-with-a-long-name-{guid},{port},a-host-with-a-long-name.cluster,1," + "hall 2 row 17 rack 40," * 2 + "," * 60 + "\n")),
    "endless acknowledgements": (["--acknowledged", "/dev/zero"], None),
    "modules": (["--from-file"], lambda: many_ports("Port={port} Lid=0x1 GUID={guid:#x} Port Name=x/P1\nSN: 1\n")),
    "patterns": (["--nodes", "*x[0-9999]", "--from-file"], lambda: json.dumps(
        {"schema": 1, "ports": [{"guid": f"{n:x}", "port": 1, "name": f"n{n}"} for n in range(1, 5000)]})),
    "hostlist": (["--nodes", "n[0-999][0-999]"], None),
}


def refusal(case, directory):
    """Prepares the input, and returns a function that has it refused under a 256 MB cap."""
    options, contents = PAST_A_LIMIT[case]
    if contents:
        (directory / "input").write_text(contents(), encoding="latin-1")
        if case == "large state":
            os.truncate(directory / "input", 2**32 + 1)
        options = [*options, directory / "input"]
    return lambda: run("ibfabricerr", *options, exit=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 * 10**6,) * 2))
