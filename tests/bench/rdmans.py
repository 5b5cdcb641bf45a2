"""rdmans list on a fake host of 5,000 processes in 250 containers, and on a tenth of it."""

import subprocess
from collections import Counter

from support.measure import median_seconds, peak_megabytes, report
from support.syscalls import traced
from support.tools import BIN, run_json
from support.workloads import Host

PROCESSES_EACH = 20


def build(root, containers):
    """Exclusive mode, where there is most to do: each container has a namespace with a VF in it."""
    host = Host(root, "exclusive")
    adapter = host.add_mlx5("mlx5_0")
    for n in range(1, containers + 1):
        netns, device = host.new_netns(), f"mlx5_{n}"
        pids = [host.pod_container("ml", f"train-{n}", "main", netns=netns, uses=[device]) for _ in range(PROCESSES_EACH)]
        host.view(pids[0]).add_mlx5(device, netdev="net1", vf_of=adapter, counters={"port_xmit_data": n}, hw_counters={})
    owners = run_json("rdmans", "--sysroot", host)["owners"]
    assert sum(owner["devices"][0]["scope"] == "exclusive" for owner in owners if owner["pod"]) == containers
    return host


def main(scratch):
    small, large = build(scratch / "small", 25), build(scratch / "large", 250)

    def listing(host):
        return lambda: subprocess.run([BIN / "rdmans", "--sysroot", str(host), "-J"], stdout=subprocess.DEVNULL, check=True)

    tenth, whole = median_seconds(listing(small), listing(large), rounds=15)
    report("500 processes in 25 containers", tenth * 1000, "ms")
    report("5,000 processes in 250 containers", whole * 1000, "ms")
    # Linear is 10, less the fixed costs. The rest is room for noise; quadratic would be 100.
    report("growth in time for ten times the size", whole / tenth, "x", at_most=12)
    report("peak memory", peak_megabytes(BIN / "rdmans", "--sysroot", large, "-J"), "MB")
    views = Counter(path for path in traced("rdmans", "--sysroot", large, "-J")[1] if path.endswith("root/sys"))
    report("namespaces looked into", len(views))
    report("most looks into one namespace", max(views.values()), at_most=1)
