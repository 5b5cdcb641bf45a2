"""ibfabricerr check --routes beside dump_fts (simulated: ibsim, with 300 us per MAD from madlag)."""

from support.fabric import Fabric, fat_tree
from support.measure import median_seconds, report


def main(scratch):
    with Fabric(scratch, fat_tree()) as fabric:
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
