"""ibfabricerr with NVIDIA's readings beside ibqueryerrors (simulated: ibsim and scripted agents, 300 us per MAD)."""

import json

from support.fabric import Fabric, fat_tree
from support.measure import median_seconds, report
from support.nvidia import Agents, made_by_nvidia

RECORD = ["record", "--history", "live.db", "--textfile-dir", ".", "--smp-window", 4]


def main(scratch):
    with Fabric(scratch, made_by_nvidia(fat_tree())) as fabric:
        env = Agents(fabric).env(lag=True)
        without_agents = fabric.env(lag=True)

        def runner(*command, env=env):
            return lambda: fabric.run("ibfabricerr", *command, env=env)

        runner(*RECORD)()
        peer, phy, plain, record, silent, none = median_seconds(
            lambda: fabric.run("ibqueryerrors", "--counters", "--skip-sl", env=without_agents),
            runner("check", "--phy"), runner("check"), runner(*RECORD),
            runner("check", env=without_agents), runner("check", "--no-phy", env=without_agents), rounds=7)
        report("reference fabric: ibqueryerrors --counters", peer, "s")
        for name, seconds, target in (("check --phy", phy, 1), ("check", plain, 0.20), ("steady record", record, 0.10)):
            report(f"reference fabric: {name}", seconds, "s")
            report("  ratio", seconds / peer, at_most=target)
        report("where no node answers: check against check --no-phy", silent / none)
        for flags in (["--phy"], [], ["--no-phy"]):
            stats = scratch / f"stats{flags}"
            fabric.run("ibfabricerr", "check", *flags, env={**env, "MADLAG_STATS": str(stats)})
            sent = json.loads(stats.read_text())
            report(f"  vendor MADs of {' '.join(['check', *flags])}", sent["vendor"],
                   at_most=0 if flags == ["--no-phy"] else None)
            report("    most in flight", sent["peak"], at_most=128 + 8)
            report("    most to one agent", sent["peak_per_agent"], at_most=2)
