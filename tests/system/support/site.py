"""A history that is fed with snapshots, so that a test chooses their times and counters."""

import copy
import json
import random
from datetime import datetime, timedelta, timezone

from .fabric import ports_by_name
from .tools import BIN, run, run_json

START = datetime(2026, 1, 5, 1, 0, tzinfo=timezone.utc)
TRAFFIC = ("PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts", "PortXmitWait")
ANY = (0, 1, 4)


def stamp(minute):
    return (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


class Site:
    """Snapshots of a small fabric at chosen minutes, and the history that they go into."""

    def __init__(self, folder, snapshot):
        self.folder, self.path = folder, folder / "fabric.db"
        self.history = ["--history", self.path]
        self.random = random.Random(16)
        self.snapshot = copy.deepcopy(snapshot)
        self.recorded = {}

    def counters(self, name, port):
        return ports_by_name(self.snapshot)[name, port]["counters"]

    def command(self, minute):
        """Lets a minute's traffic pass, and gives the command that records it."""
        for row in self.snapshot["ports"]:
            for name in row["counters"].keys() & TRAFFIC:
                row["counters"][name] += self.random.randrange(2 ** 24)
        self.snapshot["time"] = stamp(minute)
        (self.folder / "now.json").write_text(json.dumps(self.snapshot))
        return [BIN / "ibfabricerr", "record", *self.history, "--from-file", self.folder / "now.json"]

    def record(self, minute, *options):
        report = json.loads(run(*map(str, self.command(minute)), *options, "--json", exit=ANY).stdout)
        self.recorded[minute] = run_json("ibfabricerr", "sweep", "--from-file", self.folder / "now.json", exit=ANY)
        return report

    def at(self, minute, **options):
        return run_json("ibfabricerr", "sweep", *self.history, "--at", stamp(minute), exit=ANY, **options)

    def events(self, *options, **how):
        return [(event["time"], event["event"])
                for event in run_json("ibfabricerr", "events", *self.history, *options, **how)["events"]]

    def faults(self, *options, **how):
        """Each as its rule and status."""
        faults = run_json("ibfabricerr", "faults", *self.history, *options, exit=ANY, **how)["faults"]
        return [(fault["rule"], fault["closed_by"] or fault["status"]) for fault in faults]

    def assert_has_all(self):
        for minute, snapshot in self.recorded.items():
            assert self.at(minute) == snapshot
