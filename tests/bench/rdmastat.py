"""A whole run on fake mlx5 trees, beside one curl scrape of a running node_exporter."""

import os
import subprocess

from support.measure import median_seconds, peak_megabytes, report
from support.metrics import node_exporter
from support.roce import MLX5_STATISTICS, Port
from support.sysfs import Sysfs
from support.tools import BIN


def runner(*command):
    words = [str(word) for word in command]
    return lambda: subprocess.run(words, stdout=subprocess.DEVNULL, check=True)


def export(tree):
    return BIN / "rdmastat", "--sysroot", tree, "--format", "prometheus"


def file_count(tree):
    return sum(len(files) for _, _, files in os.walk(tree.root))


def main(scratch):
    node, crowded = Sysfs(scratch / "node"), Sysfs(scratch / "crowded")
    node.add_gpu_node(9)
    crowded.add_gpu_node(9, vfs=256)
    with node_exporter("--collector.infiniband", f"--path.sysfs={node}/sys") as address:
        curl = ["curl", "-sf", "--noproxy", "*", f"http://{address}/metrics"]
        assert subprocess.check_output(curl).count(b"\nnode_infiniband_state_id{") == 9
        ours, theirs, many = median_seconds(runner(*export(node)), runner(*curl), runner(*export(crowded)), rounds=41)
    report("9 adapters: rdmastat, start to end", ours * 1000, "ms")
    report("9 adapters: curl of node_exporter's infiniband collector", theirs * 1000, "ms")
    report("9 adapters: time against node_exporter's", ours / theirs, "x", at_most=0.3)
    report("9 adapters: peak memory", peak_megabytes(*export(node)), "MB", at_most=6)
    report("256 more VFs: rdmastat, start to end", many * 1000, "ms")
    report("256 more VFs: peak memory", peak_megabytes(*export(crowded)), "MB")
    report("256 more VFs: growth in time against growth in files",
           many / ours / (file_count(crowded) / file_count(node)), "x", at_most=1)

    gate = runner(BIN / "rdmastat", "gate", "--sysroot", node)
    state = node.root / "var/lib/rdmakit/host-check.json"

    def first_gate():
        state.unlink(missing_ok=True)
        gate()

    first, later = median_seconds(first_gate, gate, rounds=41)
    report("9 adapters: gate that saves its state", first * 1000, "ms", at_most=50)
    report("9 adapters: gate within a minute of the last check", later * 1000, "ms", at_most=50)

    roce = Sysfs(scratch / "roce")
    for number in range(9):
        Port(roce, number, {**MLX5_STATISTICS, **{f"rx{queue}_count{n}": n for queue in range(64) for n in range(70)}})
    infiniband, ethernet = median_seconds(runner(*export(node)), runner(*export(roce)), rounds=41)
    report("9 RoCE adapters of 4,500 counters: time against InfiniBand", ethernet / infiniband, "x")
