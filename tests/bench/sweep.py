"""ibfabricerr sweep beside ibqueryerrors --counters (simulated: ibsim, with 300 us per MAD from madlag)."""

from support.fabric import Fabric, fat_tree, large_tree
from support.measure import median_seconds, peak_megabytes, report
from support.tools import BIN

SWEEP = ["ibfabricerr", "sweep", "--format", "prometheus", "--output", "fabric.prom"]
# Skipping the path query only helps the peer.
PEER = ["ibqueryerrors", "--counters", "--skip-sl"]
SECONDS_PER_MAD, SMP_WINDOW = 300e-6, 8


def runner(fabric, *command, exit=0, **variables):
    return lambda: fabric.run(*command, env=fabric.env(lag=True, **variables), exit=exit)


def healthy(fabric):
    fabric.run("ibnetdiscover", "--cache", "cache")
    cache = ["--load-cache", "cache"]
    peer, ours, library, peer_cached, ours_cached = median_seconds(
        runner(fabric, *PEER), runner(fabric, *SWEEP), runner(fabric, *SWEEP, "--discovery", "libibnetdisc"),
        runner(fabric, *PEER, *cache), runner(fabric, *SWEEP, *cache), rounds=5)
    _, sent = fabric.audit(*SWEEP)
    report("reference fabric: ibqueryerrors", peer, "s")
    report("reference fabric: sweep", ours, "s")
    report("  ratio", ours / peer, at_most=0.20)
    report("  SMPs", sent["smp"])
    report("  performance MADs", sent["pma"])
    report("  floor that the SMP window sets", sent["smp"] * SECONDS_PER_MAD / SMP_WINDOW, "s")
    report("  ratio with --discovery libibnetdisc", library / peer, at_most=0.50)
    report("  ratio when both use --load-cache", ours_cached / peer_cached, at_most=0.20)
    return peer, ours


def failing(fabric, healthy_peer):
    lids = fabric.lids()
    silent = ",".join(str(lids[f"node{n:05}"]) for n in range(150, 900, 160))
    fabric.console(*(f'Error "node{n:05}"[1] 100' for n in range(100, 900, 160)))
    (ours,) = median_seconds(runner(fabric, *SWEEP, exit=4, MADLAG_DEAD=silent), rounds=3)
    result = fabric.json("ibfabricerr", "sweep", env=fabric.env(lag=True, MADLAG_DEAD=silent), exit=4)
    report("five hung nodes and five silent agents: sweep", ours, "s")
    report("  ratio to ibqueryerrors on the healthy fabric", ours / healthy_peer, at_most=0.70)
    report("  problems named", len(result["problems"]), at_least=10)
    report("  adapters read", sum(port["type"] == "ca" and bool(port["counters"]) for port in result["ports"]), at_least=890)


def main(scratch):
    with Fabric(scratch / "reference", fat_tree()) as fabric:
        peer, reference = healthy(fabric)
        failing(fabric, peer)
    with Fabric(scratch / "large", large_tree()) as fabric:
        (large,) = median_seconds(runner(fabric, *SWEEP), rounds=3)
        report("large fabric (9,690 nodes): sweep", large, "s")
        report("  ratio to the reference fabric", large / reference, at_most=12)
        preload = [f"{name}={value}" for name, value in fabric.env(lag=True).items()]
        report("  peak memory", peak_megabytes("env", *preload, BIN / SWEEP[0], *SWEEP[1:], cwd=fabric.directory), "MB", at_most=100)
