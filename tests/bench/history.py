"""ibfabricerr record and its history (simulated: ibsim with 300 us per MAD from madlag, and invented traffic)."""

import sqlite3
from contextlib import closing

from support.fabric import Fabric, fat_tree
from support.largest import write_largest_snapshot
from support.measure import median_seconds, peak_megabytes, report
from support.tools import BIN, BUILD, run

RECORD = ["ibfabricerr", "record", "--history", "live.db", "--textfile-dir", ".", "--smp-window", 4]
PEER = ["ibqueryerrors", "--counters", "--skip-sl"]
NODES, PORTS, WEEK, MONTH = 965, 3600, 7 * 24 * 60, 30 * 24 * 60


def runner(fabric, *command, exit=0):
    return lambda: fabric.run(*command, env=fabric.env(lag=True), exit=exit)


def steady(fabric):
    fabric.run(*RECORD)
    peer, ours, full = median_seconds(
        runner(fabric, *PEER), runner(fabric, *RECORD), runner(fabric, *RECORD, "--rediscover"), rounds=7)
    report("reference fabric: ibqueryerrors", peer, "s")
    report("reference fabric: steady record", ours, "s")
    report("  ratio", ours / peer, at_most=0.08)
    report("  ratio with --rediscover", full / peer)
    most = max(fabric.audit(*RECORD)[1]["smp"] for _ in range(10))
    report("  SMPs for each node, in the worst of ten runs", most / NODES, at_most=2)


def with_open_faults(fabric):
    fabric.console(*(f'PerformanceSet "node{host:05}"[1] PortCounters.SymbolErrorCounter=500' for host in range(500)))
    fabric.run(*RECORD, exit=1)
    report("open faults", len(fabric.json("ibfabricerr", "faults", *RECORD[2:4], exit=1)["faults"]), at_least=500)
    peer, ours = median_seconds(runner(fabric, *PEER), runner(fabric, *RECORD, exit=1), rounds=7)
    report("  steady record, as a ratio", ours / peer, at_most=0.08)


def filled(fabric, load, sweeps):
    history = fabric.directory / f"{load}-{sweeps}.db"
    run(BUILD / "lab/fill_history", fabric.directory / "start.json", history, sweeps, load, timeout=3600)
    return history


def a_month(fabric):
    history = filled(fabric, "idle", MONTH)
    for options in ([], ["--all"], ["--at", "15d", "--nodes", "leaf000"]):
        (seconds,) = median_seconds(lambda: run("ibfabricerr", "faults", "--history", history, *options, exit=(0, 1)))
        report(" ".join(["a month: faults", *options]), seconds, "s", at_most=0.1)


def many_events(fabric):
    history = filled(fabric, "failing", 1670)
    with closing(sqlite3.connect(history)) as database:
        ((events,),) = database.execute("SELECT count(*) FROM events")
    report("events in a history", events, at_least=3_000_000)
    for form in ("table", "json", "csv"):
        command = [BIN / "ibfabricerr", "events", "--history", history, "--format", form, "--output", "/dev/null"]
        report(f"  peak memory of events as {form}", peak_megabytes(*command), "MB", at_most=1000)
    history.unlink()


def a_week(fabric):
    # So few sweeps that nothing is dropped.
    for load, target in (("idle", None), ("busy", 32)):
        size = filled(fabric, load, 300).stat().st_size
        report(f"{load}: bytes for each port and sweep", size / PORTS / 300, at_most=target)
    history = filled(fabric, "busy", WEEK)
    past = ["--history", history]
    with closing(sqlite3.connect(history)) as database:
        ((sweeps, with_traffic),) = database.execute("SELECT count(*), (SELECT count(*) FROM traffic) FROM sweeps")
    report("a busy week in 1 GiB: sweeps", sweeps)
    report("  of which keep their traffic", with_traffic)
    live, events, check = median_seconds(
        runner(fabric, "ibfabricerr", "sweep", "--format", "prometheus", "--output", "sweep.prom"),
        lambda: run("ibfabricerr", "events", *past, "--json"),
        lambda: run("ibfabricerr", "check", *past, "--at", "60min", exit=(0, 1)))
    report("a busy week: events, as a ratio to a live sweep", events / live, at_most=1)
    report("a busy week: check --at, likewise", check / live, at_most=1)
    history.unlink()


def largest(scratch):
    record = ["ibfabricerr", "record", "--history", scratch / "largest.db", "--from-file", scratch / "largest.json"]
    write_largest_snapshot(scratch / "largest.json")
    run(*record, exit=(0, 1))
    write_largest_snapshot(scratch / "largest.json", seconds=60)
    (seconds,) = median_seconds(lambda: run(*record, exit=(0, 1)), rounds=1)
    report("largest fabric: record --from-file", seconds, "s")
    report("  peak memory", peak_megabytes(BIN / record[0], *record[1:]), "MB")
    saved, stored = (run("ibfabricerr", "sweep", *source, "--format", "csv").stdout
                     for source in (record[4:], record[2:4]))
    report("  ports that read back the same", len(stored.splitlines()) - 1 if stored == saved else 0, at_least=250_000)


def main(scratch):
    with Fabric(scratch / "reference", fat_tree()) as fabric:
        fabric.run("ibfabricerr", "sweep", "--json", "--output", "start.json")
        for section in (steady, with_open_faults, a_week, a_month, many_events):
            section(fabric)
    largest(scratch)
