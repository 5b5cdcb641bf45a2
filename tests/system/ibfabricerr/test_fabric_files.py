"""The files that ibfabricerr reads: saved text, snapshots, caches, name maps and thresholds."""

import random
import re
import subprocess

import pytest
from support.fabric import Fabric, ports_by_name, small_tree
from support.oversized import PAST_A_LIMIT, refusal
from support.tools import run, run_json, sample

MODES = {"plain": [], "links": ["-r"], "data": ["--data", "-r"], "details": ["--details"], "counters": ["--counters"],
         "counters_links": ["--counters", "-r"], "exporter": ["-v", "--details", "-c", "--data", "-r", "--switch", "--ca"]}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A directory with each kind of file, all from one fabric."""
    with Fabric(tmp_path_factory.mktemp("saved"), small_tree()) as fabric:
        fabric.plant("leaf000", 2, SymbolErrorCounter=3, PortXmitDiscards=7, LinkDownedCounter=255)
        fabric.plant("leaf000", 2, "PortXmitDiscardDetails", PortInactiveDiscards=5, PortSwHOQLifetimeLimitDiscards=2)
        fabric.plant("leaf000", 8, LinkDownedCounter=3)
        fabric.plant("node00005", 1, PortRcvErrors=9)
        fabric.plant("node00005", 1, "PortRcvErrorDetails", PortLocalPhysicalErrors=4)
        fabric.plant("node00005", 1, "PortCountersExtended", PortUnicastRcvPkts=2**40)
        directory = fabric.directory
        for mode, flags in MODES.items():
            (directory / mode).write_text(fabric.run("ibqueryerrors", "--skip-sl", *flags, exit=(0, 1)).stdout)
        (directory / "cabling").write_text(fabric.run("ibnetdiscover", "--cache", "cache").stdout)
        fabric.run("ibfabricerr", "sweep", "--json", "--output", "snapshot")
        fabric.run("ibfabricerr", "sweep", "--state", "state")
        fabric.console('Error "node00006"[1] 100', 'Error "node00007"[1] 100 29')
        with open(directory / "failing", "w") as mixed:
            subprocess.run(["/usr/sbin/ibqueryerrors", "--skip-sl", "--counters", "-r"], env=fabric.env(), cwd=directory, stdout=mixed, stderr=mixed)
        (directory / "names").write_text(f'# leaves\n{fabric.topology.guid("leaf000")} "Rack 7"\n')
        (directory / "thresholds").write_text("# limits\nSymbolErrorCounter=3\nPortRcvErrors=0x10\nPortXmitDiscards=120/h\n")
    return directory


@pytest.mark.parametrize("mode", MODES)
def test_ibqueryerrors_text_reads_back(saved, mode):
    ports = ports_by_name(run_json("ibfabricerr", "sweep", "--from-file", saved / mode))
    leaf, host, flags = ports["leaf000", 2], ports["node00005", 1], MODES[mode]
    assert (leaf["type"], host["type"]) == ("switch", "ca")
    if "--counters" in flags:
        assert len(ports) == 42 and "SymbolErrorCounter" not in leaf["counters"]
    else:
        assert len(ports) == 3 and leaf["saturated"] == ["LinkDownedCounter"] and "PortRcvErrors" not in leaf["counters"]
        assert (leaf["counters"]["SymbolErrorCounter"], host["counters"]["PortRcvErrors"]) == (3, 9)
        kinds = {finding["kind"] for finding in run_json("ibfabricerr", "--from-file", saved / mode, exit=1)["findings"]}
        assert kinds >= {"physical", "flap", "discard", "saturated"}
    assert host["counters"].get("PortUnicastRcvPkts") == (2**40 if {"--data", "--counters"} & set(flags) else None)
    details = (leaf["counters"].get("PortInactiveDiscards"), leaf["counters"].get("PortSwHOQLifetimeLimitDiscards"),
               host["counters"].get("PortLocalPhysicalErrors"))
    assert details == ((5, 2, 4) if "--details" in flags else (None, None, None))
    links = run_json("ibfabricerr", "links", "--from-file", saved / mode)["links"]
    if "-r" in flags:
        assert (leaf["peer"]["name"], leaf["speed"], ports["leaf000", 8]["state"]) == ("node00001 mlx5_0", "HDR", "down")
        assert len(links) == (18 if "--counters" in flags else 2)
    else:
        assert (leaf["peer"], leaf["state"], leaf["width"], links) == (None, None, None, [])


def test_mixed_in_stderr_becomes_problems(saved):
    report = run_json("ibfabricerr", "sweep", "--from-file", "-", input=(saved / "failing").read_text(), exit=4)
    assert len(report["ports"]) == 40
    assert [(problem["kind"], problem.get("name")) for problem in report["problems"]] == [
        ("silent_neighbor", None), ("counter_query", "node00007 mlx5_0")]


def test_text_serves_as_a_baseline_for_a_snapshot(saved):
    report = run_json("ibfabricerr", "--from-file", saved / "snapshot", "--since", saved / "links", exit=1)
    assert [finding["kind"] for finding in report["findings"]] == ["saturated"] and report["seconds"] is None


def test_snapshot_survives_a_round_trip(saved):
    assert run("ibfabricerr", "sweep", "--json", "--from-file", saved / "snapshot").stdout == (saved / "snapshot").read_text()


def outside_quotes(change):
    return lambda text: re.sub(r'(".*")|[^"]+', lambda match: match[1] or change(match[0]), text).encode()


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "spaces": lambda text: "".join(f"  {line} \t\n\n" for line in re.sub(r"(?<=\w)=(?=\w)", " = ", text).splitlines()).encode(),
    "upper": outside_quotes(str.upper),
    "lower": outside_quotes(str.lower),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_read_alike_however_they_were_saved(saved, tmp_path, form):
    def findings(directory):
        return run_json("ibfabricerr", "--from-file", directory / "exporter", "--node-name-map", directory / "names",
                        "--threshold-file", directory / "thresholds", "--expect", directory / "cabling", exit=1)["findings"]

    for name in ("exporter", "names", "thresholds", "cabling"):
        (tmp_path / name).write_bytes(SAVED_AS[form]((saved / name).read_text()))
    assert findings(tmp_path) == findings(saved)
    assert "Rack 7" in {finding["ends"][0]["name"] for finding in findings(saved)}


def test_stock_threshold_file(saved, tmp_path):
    stock = sample("linux-rdma-rdma-core/error_thresholds").read_text()
    (tmp_path / "enabled").write_text(re.sub(r"#(?=\w)", "", stock))
    report = run_json("ibfabricerr", "--from-file", saved / "snapshot", "--threshold-file", tmp_path / "enabled", exit=1)
    assert [finding["kind"] for finding in report["findings"] if finding["severity"] != "info"] == ["flap"]


@pytest.mark.parametrize("name, option, line", [("plain", "--from-file", "GUID 0x1 what is this"), ("cabling", "--expect", "[1] what is this"),
                                                ("thresholds", "--threshold-file", "what is this")])
def test_bad_line_is_named(saved, tmp_path, name, option, line):
    lines = (saved / name).read_text().splitlines()
    (tmp_path / name).write_text("\n".join([*lines, line]))
    result = run("ibfabricerr", "--from-file", saved / "snapshot", option, tmp_path / name, exit=2)
    assert f"{tmp_path / name}:{len(lines) + 1}: " in result.stderr and result.stdout == ""


@pytest.mark.parametrize("name", ["snapshot", "state", "cache"])
def test_damaged_files_never_crash(saved, tmp_path, name):
    whole, rng, damaged = (saved / name).read_bytes(), random.Random(name), tmp_path / "damaged"
    command = {"snapshot": ["check", "--from-file", damaged], "cache": ["links", "--load-cache", damaged],
               "state": ["sweep", "--from-file", saved / "plain", "--state", damaged]}[name]
    for _ in range(60):
        damaged.write_bytes(whole[:rng.randrange(1, len(whole) - 1)])
        assert str(damaged) in run("ibfabricerr", *command, exit=0 if name == "state" else 2).stderr
        flipped = bytearray(whole)
        for _ in range(5):
            flipped[rng.randrange(len(whole))] = rng.randrange(256)
        damaged.write_bytes(flipped)
        run("ibfabricerr", *command, exit=(0, 1, 2, 4))


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, case):
    assert "the limit of" in refusal(case, tmp_path)().stderr
