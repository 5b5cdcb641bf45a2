"""ibfabricerr check --routes beside dump_fts (simulated: ibsim, with 300 us per MAD from madlag)."""

from support.fabric import Fabric, fat_tree, large_tree
from support.measure import median_seconds, report


def large(scratch):
    with Fabric(scratch, large_tree()) as fabric:
        def runner(*command):
            return lambda: fabric.run(*command, env=fabric.env(lag=True), timeout=600)

        peer, routes, paths, record = median_seconds(
            runner("dump_fts"), runner("ibfabricerr", "check", "--routes"),
            runner("ibfabricerr", "check", "--nodes", "node*", "--paths"),
            runner("ibfabricerr", "record", "--routes", "--deadline", 20, "--history", "large.db"), rounds=1)
        report("large fabric: dump_fts", peer, "s")
        for name, seconds in (("--routes", routes), ("--paths for all hosts", paths)):
            report(f"large fabric: check {name}", seconds, "s")
            report("  ratio", seconds / peer, at_most=0.15)
        report("large fabric: record --routes, complete within the timer's deadline", record, "s", at_most=20)


def main(scratch):
    with Fabric(scratch / "reference", fat_tree()) as fabric:
        def runner(*command):
            return lambda: fabric.run(*command, env=fabric.env(lag=True))

        peer, routes, plain, path, job = median_seconds(
            runner("dump_fts"), runner("ibfabricerr", "check", "--routes"), runner("ibfabricerr", "check"),
            runner("ibfabricerr", "path", "node00001", "node00861"),
            runner("ibfabricerr", "check", "--nodes", "node[00000-00059]", "--paths"), rounds=5)
        report("reference fabric: dump_fts", peer, "s")
        report("reference fabric: check --routes", routes, "s")
        report("  ratio", routes / peer, at_most=0.25)
        report("  check without --routes, for comparison", plain, "s")
        report("path between two hosts", path, "s")
        report("check --paths for a job of 60 hosts", job, "s")
    large(scratch / "large")
