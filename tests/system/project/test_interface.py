"""The compatibility promise, and the reference pages, against what the tools really print.

To add a new option, column, JSON key, metric or rule to the promise, run this with RDMAKIT_FREEZE=1.
Nothing is ever taken out of tests/frozen.
"""

import functools
import json
import os
import re
import shutil
import subprocess

import pytest
from support.fabric import Fabric, ports_by_name, small_tree
from support.frozen import FROZEN, assert_still_holds
from support.frozen_metrics import assert_as_frozen
from support.metrics import assert_served_whole, checked_metrics, checked_openmetrics
from support.nvidia import Agents, made_by_nvidia
from support.roce import Port, equip
from support.sysfs import zeros
from support.tools import BIN, ROOT, background, free_port, run, run_json
from support.workloads import Host

TOOLS = ["ibfabricerr", "ibkv", "ibtraffic", "rdmans", "rdmaprobe", "rdmastat", "rdmatriage"]
# Their keys are data, not interface.
MAPS = {"counters", "peer_counters", "counters_ext", "hw_counters", "new_errors", "settings", "qp_states"}


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if not isinstance(value, dict):
        return set()
    return {f"{path}{key}" for key in value} | {
        found for key, item in value.items() if not (key in MAPS and isinstance(item, dict)) for found in key_paths(item, f"{path}{key}.")}


def sick_host(directory):
    host = Host(directory)
    host.add_mlx5("mlx5_0", netdev="ib0").set_counters(link_downed=255)
    host.add_efa("efa_0")
    host.add("rxe0", hw_counters=zeros(["sent_pkts", "rcvd_pkts"]))
    equip(host, host.pod_container("ml", "train-0", "main", uses=["mlx5_0"]))
    Port(host, 1)
    return host


def sick_fabric(fabric):
    fabric.plant("leaf001", 2, SymbolErrorCounter=65535)
    fabric.console('Error "node00009"[1] 100', 'Error "node00010"[1] 100 1')


def with_one_job(directory):
    """An environment whose squeue and sacct tell of one running job."""
    for name in ("squeue", "sacct"):
        (directory / name).write_text("#!/bin/sh\necho '7|root|RUNNING|2026-01-05T02:00:00|Unknown|node[00000-00011]'\n")
        (directory / name).chmod(0o755)
    return {"PATH": f"{directory}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """{'tool command': {'options', 'columns', 'json', 'metrics'}}, on systems with something to report."""
    scratch, address = tmp_path_factory.mktemp("interface"), f"127.0.0.1:{free_port()}"
    host, once = ["--sysroot", sick_host(scratch / "host")], ["-i", 0.01, "--count", 1]
    arguments = {
        "ibfabricerr check": [], "ibfabricerr sweep": ["--details"], "ibfabricerr links": [], "ibfabricerr reset": ["--all", "--dry-run"],
        "ibfabricerr explain": [], "ibfabricerr path": ["node00001", "node00005"],
        "ibfabricerr record": ["--history", "fabric.db"], "ibfabricerr events": ["--history", "fabric.db"],
        "ibfabricerr faults": ["--history", "fabric.db"], "rdmastat faults": ["--state", scratch / "host.json"],
        "ibfabricerr phy": [], "ibfabricerr nodes": [], "ibfabricerr topology": [], "ibfabricerr recable": ["--expect", "plan.csv"],
        "ibtraffic local": host + once, "ibtraffic fabric": once,
        "rdmastat show": host, "rdmastat list": host, "rdmastat check": host, "rdmastat explain": ["symbol_error"],
        "rdmans list": host, "rdmans show": [*host, "pod:ml/train-0"], "rdmans ps": host,
        "rdmans check": [*host, "pod:ml/train-0"], "rdmastat gids": host,
        "rdmastat compare": [FROZEN / "rdmastat/snapshots-1.jsonl", "--nodes", "elm[1-9]"],
        "rdmastat gate": [*host, "--state", scratch / "gate.json"],
        "rdmatriage check": [ROOT / "tests/cases/logs/port-error.log", scratch / "absent"], "rdmatriage explain": [],
        "rdmatriage jobs": [1, "--history", shutil.copy(FROZEN / "ibfabricerr/history-2.db", scratch)],
        "rdmaprobe run": ["--ranks", 1, "-d", "absent"],
        "ibkv bench": [address, "--transport", "tcp", "--ops", 100, "--keys", 10, "-d", "mlx5_0", *host],
    }
    found = {}
    (scratch / "textfiles").mkdir()
    with Fabric(scratch / "fabric", made_by_nvidia(small_tree())) as fabric, \
            background(BIN / "ibkv", "serve", "--transport", "tcp", "--listen", address, stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        fabric.run("ibfabricerr", "record", "--history", "fabric.db")
        (fabric.directory / "plan.csv").write_text("name,port,peer_name,peer_port\nleaf000,8,node00001,1\nleaf000,?,node00002,1\n")
        on_fabric = functools.partial(fabric.run, env=Agents(fabric).env())
        sick_fabric(fabric)
        run("rdmastat", "check", *host, "--state", scratch / "host.json", exit=1)
        for tool in TOOLS:
            for command in json.loads(run(tool, "--describe").stdout)["commands"]:
                name = f'{tool} {command["name"]}'
                options = {flag for option in command["options"] + command["common_options"] for flag in option["names"] if flag[0] == "-"}
                found[name] = {"options": options, "columns": {column["name"] for column in command["columns"]}, "json": set(), "metrics": set()}
                if not command["columns"]:
                    continue

                def output(form):
                    runner = on_fabric if "fabric" in name else functools.partial(run, env=with_one_job(scratch))
                    return runner(*name.split(), *arguments[name], "--format", form, exit=(0, 1, 4)).stdout

                text = output("prometheus")
                assert_as_frozen(name, text, "interface")
                (scratch / "textfiles" / f"{name}.prom").write_text(text)
                found[name].update(json=key_paths(json.loads(output("json"))), metrics=checked_metrics(text).names)
                assert checked_openmetrics(output("openmetrics")).names == found[name]["metrics"]
                assert output("table") and output("csv")
    assert_served_whole(scratch / "textfiles")
    return found


def test_nothing_promised_has_gone(printed):
    path = FROZEN / "interface.json"
    frozen = json.loads(path.read_text())
    if os.environ.get("RDMAKIT_FREEZE"):
        frozen = {name: {part: sorted(now | set(frozen.get(name, {}).get(part, []))) for part, now in parts.items()}
                  for name, parts in {**{name: {} for name in frozen}, **printed}.items()}
        path.write_text(json.dumps(frozen, indent=1) + "\n")
    for name, parts in frozen.items():
        for part, promised in parts.items():
            assert not set(promised) - printed[name][part], f"{name} lost {part}"
    assert {name: {part: set(items) for part, items in parts.items()} for name, parts in frozen.items()} == printed, \
        "something is new: run with RDMAKIT_FREEZE=1 to promise it"


def words_of(text):
    return set(re.findall(r"`([^`\n]+)`", text))


def documented_keys(*tools):
    sections = dict(section.split("\n", 1) for section in (ROOT / "docs/json.md").read_text().split("\n## ")[1:])
    return words_of("".join(re.sub(r"\| Command \|.*?\n\n", "", sections[name], flags=re.S) for name in ("Every tool", *tools)))


@functools.cache
def metrics_of_catalogue():
    """The catalogue does not say whether a vendor's counter is a port's or a device's, so both names are here."""
    names = {entry["metric"] for entry in run_json("rdmastat", "explain", "*")["counters"] if entry["metric"]}
    return names | {name.replace("rdma_port_hw_", "rdma_device_hw_") for name in names}


@pytest.mark.parametrize("tool", TOOLS)
def test_reference_has_every_key(printed, tool):
    words = documented_keys(tool, *(["rdmastat"] if tool == "rdmans" else []))
    for parts in (parts for name, parts in printed.items() if name.startswith(tool)):
        assert {path.split(".")[-1] for path in parts["json"]} - words == set()


def test_reference_has_every_metric(printed):
    words = words_of((ROOT / "docs/metrics.md").read_text())
    for name in {name for parts in printed.values() for name in parts["metrics"]} - words:
        prefix, is_gauge, gauge = name.partition("_scrape_")
        of_host = re.sub(r"^rdma_owner(_show)?_port_", "rdma_port_", name)
        assert {prefix, f"PREFIX_scrape_{gauge}"} <= words if is_gauge else of_host in words | metrics_of_catalogue()


def test_each_metric_is_printed_by_a_test():
    sources = "".join(path.read_text() for path in ROOT.glob("tests/system/*/test_*.py"))
    for command, families in json.loads((FROZEN / "metrics.json").read_text()).items():
        for test in {family["test"] for family in families.values()}:
            assert re.search(rf'assert_as_frozen\((name|"{command}"), .*, "{test}"\)', sources)


def test_docs_and_contrib_name_only_real_metrics(printed):
    real = {name for parts in printed.values() for name in parts["metrics"]} | metrics_of_catalogue()
    real |= {name for families in json.loads((FROZEN / "metrics.json").read_text()).values() for name in families}
    prefixes = {name.removesuffix("_scrape_ok") for name in real if name.endswith("_scrape_ok")}
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("contrib/prometheus/*"), *ROOT.glob("contrib/grafana/*")]
    named = {name for page in pages for name in re.findall(r"\b(?:ibfabric|rdma)_[a-z0-9_]*[a-z0-9]\b", page.read_text())}
    assert len(named & real) > 100
    assert named - real - prefixes == {"rdma_compat_infiniband_scrape_ok"}  # The next test sees that one.


def test_metrics_of_other_questions(tmp_path):
    assert_as_frozen("rdmastat explain", run("rdmastat", "explain", "12", "--format", "prometheus").stdout, "statuses")
    assert_as_frozen("rdmastat explain", run("rdmastat", "explain", "rules", "--format", "prometheus").stdout, "rules")

    host = Host(tmp_path / "host")
    host.add_mlx5("mlx5_0", netdev="ib0")
    host.add("hfi1_0", driver="hfi1", device_counters={"DcRcvErr,32": 2**32 - 1})
    Port(host, 1)
    text = run("rdmastat", "--sysroot", host, "--queue-counters", "--format", "prometheus").stdout
    assert_as_frozen("rdmastat show", text, "queues")
    text = run("rdmastat", "--sysroot", host, "--compat", "node_exporter", "--format", "prometheus").stdout
    assert "\nrdma_compat_infiniband_scrape_ok 1\n" in text

    snapshot = json.loads((FROZEN / "ibfabricerr/snapshot-1.json").read_text())
    snapshot["ports"][0]["counters"]["QP1Dropped"] = 3
    snapshot["ports"][1]["invalid"] = ["PortRcvErrors"]
    text = run("ibfabricerr", "sweep", "--from-file", "-", "--format", "prometheus", input=json.dumps(snapshot), exit=4).stdout
    assert_as_frozen("ibfabricerr sweep", text, "odd counters")


def test_no_rule_has_gone_or_changed_its_kind():
    """Alerts and scripts select findings by both."""
    path = FROZEN / "rules.json"
    now = {command: {rule["rule"]: rule["kind"] for rule in run_json(*command.split())["rules"]}
           for command in ("ibfabricerr explain", "rdmastat explain rules", "rdmastat explain workload-rules",
                           "rdmastat explain fleet-rules", "rdmastat explain probe-rules", "rdmatriage explain")}
    frozen = json.loads(path.read_text())
    if os.environ.get("RDMAKIT_FREEZE"):
        frozen = {command: {**rules, **frozen.get(command, {})} for command, rules in now.items()}
        path.write_text(json.dumps(frozen, indent=1, sort_keys=True) + "\n")
    assert frozen == now, "if a rule is new, run with RDMAKIT_FREEZE=1 to promise it"


def test_frozen_snapshot_and_state_still_open(tmp_path):
    snapshot = FROZEN / "ibfabricerr/snapshot-1.json"
    assert_still_holds(json.loads(snapshot.read_text()), run_json("ibfabricerr", "sweep", "--from-file", snapshot, exit=4))
    assert_still_holds(json.loads((FROZEN / "ibfabricerr/check-1.json").read_text()), run_json("ibfabricerr", "--from-file", snapshot, exit=1))

    shutil.copy(FROZEN / "ibfabricerr/state-1.json", tmp_path / "state")
    report = run_json("ibfabricerr", "sweep", "--from-file", snapshot, "--state", tmp_path / "state", exit=4)
    assert ports_by_name(report)["leaf000", 2]["counters"]["SymbolErrorCounter"] == 30 + 3  # 30 were cleared.
    assert "node00001" in {row["name"].split()[0] for row in json.loads((tmp_path / "state").read_text())["ports"]}  # It missed that sweep.
