"""ibfabricerr check --phy beside ibqueryerrors (simulated: ibsim and a scripted agent, with 300 us per MAD)."""

import json

from support.fabric import Fabric, fat_tree
from support.measure import median_seconds, report
from support.nvidia import Agents, made_by_nvidia


def main(scratch):
    with Fabric(scratch, made_by_nvidia(fat_tree())) as fabric:
        env = Agents(fabric).env(lag=True)

        def runner(*command, env=fabric.env(lag=True)):
            return lambda: fabric.run(*command, env=env)

        peer, phy, plain = median_seconds(
            runner("ibqueryerrors", "--counters", "--skip-sl"), runner("ibfabricerr", "check", "--phy", env=env),
            runner("ibfabricerr", "check"), rounds=5)
        report("reference fabric: ibqueryerrors --counters", peer, "s")
        report("reference fabric: check --phy", phy, "s")
        report("  ratio", phy / peer, at_most=1)
        report("  check without --phy, for comparison", plain, "s")
        for flags in (["--phy"], []):
            stats = scratch / f"stats{len(flags)}"
            fabric.run("ibfabricerr", "check", *flags, env={**env, "MADLAG_STATS": str(stats)})
            sent = json.loads(stats.read_text())
            report(f"  vendor MADs of {' '.join(['check', *flags])}", sent["vendor"], at_most=None if flags else 0)
            report("    most in flight", sent["peak"], at_most=128 + 8)
            report("    most to one agent", sent["peak_per_agent"], at_most=2)
