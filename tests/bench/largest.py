"""ibfabricerr on a snapshot of the largest fabric, with every port busy, beside jq."""

import statistics
import subprocess
from collections import namedtuple

from support.largest import write_largest_snapshot
from support.measure import report
from support.tools import BIN

Cost = namedtuple("Cost", "seconds cpu_seconds megabytes")


def cost_of(scratch, *command):
    result = subprocess.run(["/usr/bin/time", "-f", "%e %U %S %M", "-o", scratch / "cost", *command],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert result.returncode in (0, 1), result.stderr
    seconds, user, system, kibibytes = map(float, (scratch / "cost").read_text().split()[-4:])
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6)


def median_of(costs):
    return Cost(*map(statistics.median, zip(*costs)))


def main(scratch):
    first, later, state = scratch / "first.json", scratch / "later.json", scratch / "state"
    write_largest_snapshot(first)
    write_largest_snapshot(later, seconds=60)
    report("snapshot", first.stat().st_size / 1e6, "MB")

    tool = BIN / "ibfabricerr"
    rounds = [(cost_of(scratch, "jq", ".ports | length", first), cost_of(scratch, tool, "check", "--from-file", first))
              for _ in range(3)]
    jq, check = map(median_of, zip(*rounds))
    report("jq '.ports | length'", jq.seconds, "s")
    report("check --from-file", check.seconds, "s")
    report("  ratio", check.seconds / jq.seconds, at_most=0.20)
    report("  ratio of CPU time", check.cpu_seconds / jq.cpu_seconds)
    report("  peak memory", check.megabytes, "MB", at_most=800)

    job = ["check", "--from-file", first, "--paths", "--nodes"]
    for what, words in {
        "check --since": ["check", "--from-file", later, "--since", first],
        "sweep --json": ["sweep", "--json", "--from-file", first],
        "sweep --state, the first time": ["sweep", "--from-file", first, "--state", state],
        "sweep --state, the second time": ["sweep", "--from-file", later, "--state", state],
        "check --paths for 4,000 hosts": [*job, "node[00000-03999]"],
        "check --paths for 40,000 hosts": [*job, "node[00000-39999]"],
    }.items():
        cost = cost_of(scratch, tool, *words)
        report(what, cost.seconds, "s")
        report("  peak memory", cost.megabytes, "MB")
