"""contrib/: from a fault in ibsim, through the units' own command lines, to an alert in Prometheus."""

import json
import os
import re
import subprocess
import urllib.parse
from contextlib import contextmanager
from pathlib import Path

from support.aged import Years
from support.fabric import Fabric, fat_tree
from support.metrics import assert_served_whole, fetch, textfile_exporter
from support.sysfs import Sysfs
from support.tools import BIN, BUILD, ROOT, background, free_port, run, wait_for

CONTRIB = ROOT / "contrib"


def run_units(fabric, host, textfiles):
    """Runs each service's commands as written, with the variables that /etc/default/rdmakit would set."""
    variables = {"PATH": f"{BIN}:{os.environ['PATH']}", "TEXTFILE_DIR": textfiles, "STATE_DIRECTORY": fabric.directory,
                 "HOST_OPTIONS": f"--sysroot {host}", "OWNERS_OPTIONS": f"--sysroot {host}"}
    for service in sorted(CONTRIB.glob("systemd/*.service")):
        for command in re.findall(r"^ExecStart=-?(.*)", service.read_text(), re.M):
            attach = " ".join(f"{name}={value}" for name, value in fabric.env().items()) if "ibfabricerr" in command else ""
            run("sh", "-c", f"{attach} {command}", env={k: str(v) for k, v in variables.items()}, cwd=fabric.directory, exit=(0, 1, 4))


@contextmanager
def prometheus(directory, target):
    """The real Prometheus on loopback, with our rules. Yields a function that calls its API."""
    address = f"127.0.0.1:{free_port()}"
    (directory / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(CONTRIB / "prometheus/rdmakit.rules.yml")],
        "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [target]}]}]}))

    def api(path, **parameters):
        body = fetch(f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        return json.loads(body)["data"] if body else {}

    with background("prometheus", f"--config.file={directory}/prometheus.yml", f"--storage.tsdb.path={directory}/data",
                    f"--web.listen-address={address}", stderr=subprocess.DEVNULL):
        yield api


def test_planted_fault_fires_an_alert_that_names_both_ends(small, tmp_path):
    host, textfiles = Sysfs(tmp_path / "host"), tmp_path / "textfiles"
    adapters = host.add_gpu_node(adapters=2)
    textfiles.mkdir()
    run_units(small, host, textfiles)
    with textfile_exporter(textfiles) as exporter, prometheus(tmp_path, exporter) as api:
        wait_for(lambda: api("query", query="ibfabric_check_scrape_ok == 1").get("result"), "the first scrape")
        wait_for(lambda: api("alerts")["alerts"] == [], "the watcher to be seen", 10)
        small.plant("leaf001", 2, SymbolErrorCounter=500)
        run_units(small, host, textfiles)
        (alert,) = wait_for(lambda: api("alerts")["alerts"], "an alert")
        assert (alert["state"], alert["labels"]["alertname"], alert["labels"]["severity"]) == ("firing", "InfinibandBadCable", "critical")
        assert alert["annotations"]["summary"] == "Bit errors between leaf001 port 2 and node00005 mlx5_0 port 1"

        adapters[1].set_counters(symbol_error=500)
        run_units(small, host, textfiles)
        dashboard = json.loads((CONTRIB / "grafana/rdmakit.json").read_text())
        queries = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
        assert len(queries) > 10
        for query in queries:
            query = query.replace("$__rate_interval", "1m").replace("$__range", "1h")
            query = re.sub(r"\$(host|fabric|switch)", ".*", query)
            wait_for(lambda: api("query", query=query).get("result"), f"data for {query}", 20)
        trial = re.search(r"```sh\nsudo (tee .*?)```", (CONTRIB.parent / "docs/watch.md").read_text(), re.S)[1]
        run("sh", "-c", trial.replace("/var/lib/prometheus/node-exporter", str(textfiles)))
        wait_for(lambda: "Bit errors between test port 1 and test port 2" in str(api("alerts")), "the manual's made-up alert")
        (textfiles / "test.prom").unlink()
    assert len(list(textfiles.glob("*.prom"))) == 5
    assert_served_whole(textfiles)


def test_20_reboots_fire_no_alert_and_the_bad_cable_fires_one(tmp_path):
    host, textfiles = Sysfs(tmp_path / "host"), tmp_path / "textfiles"
    host.add_gpu_node(adapters=2)
    textfiles.mkdir()
    with Fabric(tmp_path / "fabric", fat_tree(leaves=6, spines=3, hosts_per_leaf=10)) as fabric, \
            textfile_exporter(textfiles) as exporter, prometheus(tmp_path, exporter) as api:
        def firing_after_a_run_that_finds(rule):
            run_units(fabric, host, textfiles)
            wait_for(lambda: api("query", query=f'ibfabric_check_finding{{rule="{rule}"}}').get("result"), rule)
            evaluations = set()
            wait_for(lambda: evaluations.add(api("rules")["groups"][0]["lastEvaluation"]) or len(evaluations) > 2, "the rules")
            return [alert["labels"] for alert in api("alerts")["alerts"] if alert["state"] == "firing"]

        with Years(fabric) as years:
            years.age("leaf003")
        assert firing_after_a_run_that_finds("switch_restart") == []
        rebooted = years.hosts()[15:55:2]
        fabric.console(*(f'Unlink "{name}"' for name in rebooted))
        assert firing_after_a_run_that_finds("host_down") == []
        fabric.console(*(f'ReLink "{name}"' for name in rebooted))
        with years:
            years.reboot(*rebooted)
        assert firing_after_a_run_that_finds("link_not_active") == []
        fabric.configure()
        with years:
            years.reboot(*rebooted)
        assert firing_after_a_run_that_finds("host_reboot") == []
        with years:
            years.add("leaf000", 5, SymbolErrorCounter=500)
            years.flap("leaf000", 5, 2)
        assert [(alert["alertname"], alert["peer_name"]) for alert in firing_after_a_run_that_finds("bit_errors")] == [
            ("InfinibandBadCable", "node00004 mlx5_0")]


def test_alert_rules():
    run("promtool", "test", "rules", ROOT / "tests/system/contrib/alert_rules_test.yml")


def test_systemd_accepts_the_installed_units(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", "/usr", env={"DESTDIR": str(tmp_path)})
    units = sorted((tmp_path / "usr/lib/systemd/system").glob("rdmakit-*"))
    assert len(units) == 6
    # The units name their programs without a path, and systemd looks for those only on the running system.
    for unit in units:
        unit.write_text(re.sub(r"^(ExecStart=-?)", rf"\g<1>{tmp_path}/usr/bin/", unit.read_text(), flags=re.M))
    result = run("systemd-analyze", "verify", "--man=no", *units)
    assert "rdmakit" not in result.stderr
    for service in (unit for unit in units if unit.suffix == ".service"):
        run("systemd-analyze", "security", "--offline=true", "--threshold=45", service)


def test_cron_lines_are_the_units_commands():
    def commands(text):
        return {re.sub(r" \$\w+_OPTIONS|[{}]", "", line) for line in re.findall(r"(?:ibfabricerr|rdmastat|rdmans) .*--(?:output|textfile-dir).*", text)}

    units = "".join(path.read_text() for path in CONTRIB.glob("systemd/*.service"))
    assert commands((CONTRIB / "cron/rdmakit").read_text()) == commands(units) != set()


def test_units_and_cron_lines_write_files_that_others_can_read_under_any_umask(small, tmp_path):
    host = Sysfs(tmp_path / "host")
    host.add_gpu_node(adapters=2)
    cron = re.findall(r"^#?(?:\* ){5}root (.*)", (CONTRIB / "cron/rdmakit").read_text(), re.M)
    units = [f"umask {re.search(r'^UMask=(.*)', text, re.M)[1]}; " + re.sub(r" \$\w+_OPTIONS", "", command)
             for text in map(Path.read_text, sorted(CONTRIB.glob("systemd/*.service")))
             for command in re.findall(r"^ExecStart=-?(.*)", text, re.M)]
    for name, commands in (("cron", cron), ("units", units)):
        folder = tmp_path / name
        folder.mkdir()
        env = {"PATH": f"{BIN}:{os.environ['PATH']}", "TEXTFILE_DIR": str(folder), "STATE_DIRECTORY": str(folder)}
        for command in commands:
            attach = " ".join(f"{name}={value}" for name, value in small.env().items())
            line = command.replace("ibfabricerr", f"{attach} ibfabricerr") if "ibfabricerr" in command else f"{command} --sysroot {host}"
            run("sh", "-c", f"umask 077; {line}", env=env, cwd=small.directory, exit=(0, 1, 4))
        assert [path.stat().st_mode & 0o777 for path in folder.glob("*.prom")] == [0o644] * 5


def test_slurm_prolog_fails_on_a_sick_node(tmp_path):
    host = Sysfs(tmp_path)
    adapters = host.add_gpu_node(adapters=2)
    prolog = [CONTRIB / "slurm/prolog", "--sysroot", host]
    run(*prolog, env={"PATH": str(BIN)})
    adapters[1].take_down()
    assert "mlx5_1/1" in run(*prolog, env={"PATH": str(BIN)}, exit=1).stderr
