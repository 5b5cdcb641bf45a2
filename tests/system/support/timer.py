"""The shipped unit's command on a simulated fabric, under a clock that the test sets, and the alerts that follow."""

import json
import re
import shlex
from datetime import datetime, timedelta, timezone
from pathlib import Path
from string import Template

from prometheus_client.parser import text_string_to_metric_families

from .tools import ROOT, run

START = datetime(2026, 1, 5, tzinfo=timezone.utc)


def minute_of(clock):
    hours, minutes = clock.split(":")
    return 60 * int(hours) + int(minutes)


def stamp(minute):
    return (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M")


def with_clock(env, time):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    return {**env, "LD_PRELOAD": f'{env.get("LD_PRELOAD", "")} {library}', "TZ": "UTC",
            "FAKETIME": "@" + time.replace("T", " ") + ":00", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


class UnitTimer:
    def __init__(self, fabric):
        self.fabric = fabric
        self.history = fabric.directory / "fabric.db"
        self.textfiles = fabric.directory / "textfiles"
        self.textfiles.mkdir()
        line = re.search("^ExecStart=(.*)", (ROOT / "contrib/systemd/rdmakit-fabric.service").read_text(), re.M)[1]
        self.command = shlex.split(Template(line).substitute(
            STATE_DIRECTORY=fabric.directory, TEXTFILE_DIR=self.textfiles, FABRIC_OPTIONS=""))
        self.time = None
        self.scrapes = {}

    def run(self, *command, **options):
        """As on the timer's host, just after its last run."""
        env = with_clock(self.fabric.env(RDMAKIT_HISTORY=self.history), self.time)
        return self.fabric.run(*command, env=env, **options)

    def json(self, *arguments, exit=(0, 1, 4)):
        return json.loads(self.run("ibfabricerr", *arguments, "--json", exit=exit).stdout)

    def tick(self, minute, *options, time=None, exit=(0, 1, 4)):
        self.time = time or stamp(minute)
        result = self.run(*self.command, *options, exit=exit)
        if self.textfiles.exists():
            families = text_string_to_metric_families((self.textfiles / "rdmakit-fabric-check.prom").read_text())
            self.scrapes[minute] = {
                sample.name + "{" + ",".join(f"{name}={json.dumps(value)}" for name, value in
                                             {"instance": "mgmt", **sample.labels}.items()) + "}": sample.value
                for family in families for sample in family.samples}
        return result

    def alerts(self):
        """Each alert that fired, as (labels, first minute, last minute, minutes), in the order of their starts."""
        first, last = min(self.scrapes), max(self.scrapes)
        minutes = range(first, last + 1)
        series = [{"series": name, "values": " ".join(str(self.scrapes[each].get(name, "stale")) for each in minutes)}
                  for name in set().union(*self.scrapes.values())]
        firing = 'timestamp(ALERTS{alertstate="firing"})[1d:1m]'
        # promtool prints a query's result only where it is not the expected one.
        queries = [{"expr": f"{function}_over_time({firing})", "eval_time": f"{last - first}m", "exp_samples": []}
                   for function in ("min", "max", "count")]
        path = self.fabric.directory / "alerts.yml"
        path.write_text(json.dumps({
            "rule_files": [str(ROOT / "contrib/prometheus/rdmakit.rules.yml")], "evaluation_interval": "1m",
            "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": queries}]}))
        result = run("promtool", "test", "rules", path, exit=(0, 1))
        answers = [dict(re.findall(r"(\{.*?\}) ([\d.E+]+)", line))
                   for line in re.findall(r"got: *(.*)", result.stdout + result.stderr)]
        assert len(answers) == 3 or result.returncode == 0, result.stdout + result.stderr
        found = [(dict(re.findall(r'(\w+)="(.*?)"', labels)),
                  first + int(float(answers[0][labels])) // 60, first + int(float(answers[1][labels])) // 60,
                  int(float(answers[2][labels]))) for labels in (answers[0] if answers else ())]
        return sorted(found, key=lambda alert: alert[1])
