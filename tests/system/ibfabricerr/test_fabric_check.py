"""ibfabricerr check, state and reset against ibsim."""

import fcntl
import json
import random
import resource
import subprocess
import time

import pytest
from support.fabric import Fabric, fat_tree, ports_by_name
from support.metrics import checked_metrics
from support.tools import BIN, background, run


def serious(report):
    """The findings above info, as (kind, ends...), each end as 'node/port'."""
    return sorted((finding["kind"], *(f'{end["name"].split()[0]}/{end["port"]}' for end in finding["ends"]))
                  for finding in report["findings"] if finding["severity"] != "info")


def save_baseline(fabric):
    fabric.run("ibfabricerr", "sweep", "--json", "--output", "baseline.json")
    (fabric.directory / "cabling.txt").write_text(fabric.run("ibnetdiscover").stdout)


def test_healthy_fabric_has_no_findings(reference):
    result = reference.run("ibfabricerr")
    assert result.stdout.startswith("No findings. Checked 1,800 cables") and "age is unknown" in " ".join(result.stdout.split())


def test_each_planted_fault_is_found_once(tmp_path):
    def plant_old_errors(fabric):
        fabric.plant("leaf040", 7, SymbolErrorCounter=900, LinkDownedCounter=9, PortXmitDiscards=40)
        fabric.plant("leaf003", 2, SymbolErrorCounter=10)
        fabric.plant("leaf020", 4, LinkErrorRecoveryCounter=255)

    with Fabric(tmp_path, fat_tree()) as fabric:
        plant_old_errors(fabric)
        save_baseline(fabric)
    tree = fat_tree()  # ibsim cannot change a link's width while it runs.
    tree.cable("leaf031", 27, "spine006", 32, "w=1 s=4 e=4")
    with Fabric(tmp_path, tree) as fabric:
        plant_old_errors(fabric)
        fabric.console('Unlink "node00200"[1]', 'Unlink "spine019"', 'Unlink "node00300"[1]', 'Unlink "leaf016"[20]',
                       'Link "node00300"[1] "leaf016"[20]')
        fabric.configure()
        lids = fabric.lids()
        fabric.console('Error "node00400"[1] 100', 'Unlink "node00500"[1]', 'ReLink "node00500"[1]')
        fabric.plant("leaf003", 2, SymbolErrorCounter=4812)
        fabric.plant("node00061", 1, PortRcvErrors=3)
        fabric.plant("spine003", 9, PortRcvRemotePhysicalErrors=3, PortXmitWait=10**9)
        fabric.plant("leaf017", 25, LinkDownedCounter=2)
        fabric.plant("spine004", 18, LinkDownedCounter=2)
        fabric.plant("leaf009", 1, PortXmitDiscards=12)
        fabric.plant("leaf011", 40, LinkDownedCounter=1, PortXmitDiscards=99)  # Effects of the dead spine.
        fabric.plant("node00700", 1, PortRcvConstraintErrors=4)
        env = fabric.env(lag=True, MADLAG_DEAD=lids["node00800"])
        report = fabric.json("ibfabricerr", "check", "--since", "baseline.json", env=env, exit=1)
        fabric.run("ibfabricerr", "sweep", "--json", "--output", "now.json", env=env, exit=4)
        offline = fabric.json("ibfabricerr", "--from-file", "now.json", "--since", "baseline.json", exit=1)
    assert serious(report) == serious(offline) == sorted([
        ("physical", "leaf003/2", "node00061/1"),
        ("flap", "leaf017/25", "spine004/18"),
        ("discard", "leaf009/1", "node00180/1"),
        ("config", "leaf035/1", "node00700/1"),
        ("config", "leaf025/1", "node00500/1"),
        ("degraded", "leaf031/27", "spine006/32"),
        ("saturated", "leaf020/4", "node00403/1"),
        ("unreachable", "leaf020/1", "node00400/1"),
        ("unreachable", "leaf040/1", "node00800/1"),
        ("missing", "leaf010/1", "node00200/1"),
        ("missing", "spine019/None"),
        ("miscabled", "leaf016/20", "node00300/1"),
    ])
    severities = [finding["severity"] for finding in report["findings"]]
    assert severities == sorted(severities, key=["critical", "warning", "info"].index)
    assert [finding["kind"] for finding in report["findings"] if finding["severity"] == "info"] == ["congestion"]
    assert all(finding["evidence"] and finding["advice"] for finding in report["findings"])


@pytest.mark.parametrize("expected", ["baseline.json", "cabling.txt"])
def test_dead_leaf_is_one_finding(small, expected):
    save_baseline(small)
    small.console('Unlink "leaf002"')
    assert small.json("ibfabricerr")["findings"] == []
    report = small.json("ibfabricerr", "--expect", expected, exit=1)
    assert serious(report) == [("missing", "leaf002/None")] and "4 nodes" in report["findings"][0]["evidence"]
    assert serious(small.json("ibfabricerr", "--expect", expected, "--nodes", "node00009", exit=1)) == serious(report)
    assert small.json("ibfabricerr", "--expect", expected, "--nodes", "node00001")["findings"] == []


def test_hung_switch_is_one_finding_even_without_a_baseline(reference):
    save_baseline(reference)
    reference.console('Error "leaf044" 100', 'Error "node00100"[1] 100')
    assert serious(reference.json("ibfabricerr", "-s", "PortRcvErrors", exit=1)) == [("unreachable", "leaf005/1"), ("unreachable", "spine000/45")]
    assert serious(reference.json("ibfabricerr", "-s", "PortRcvErrors", "--expect", "cabling.txt", exit=1)) == [
        ("unreachable", "leaf005/1", "node00100/1"), ("unreachable", "leaf044/None")]


def test_duplicate_guid_and_lid(small):
    lids = small.lids()
    small.console(f'Guid "node00009" {small.topology.guid("node00001")}', f'Baselid "node00006"[1] {lids["node00005"]}')
    assert serious(small.json("ibfabricerr", exit=1)) == [("config", "leaf002/2"), ("config", "node00005/1", "node00006/1")]


def test_splits_and_mixed_generations_are_no_warning(tmp_path):
    tree = fat_tree(leaves=4, spines=3, hosts_per_leaf=8)
    for port, (peer, peer_port, _) in list(tree.nodes["leaf003"]["cables"].items()):
        tree.cable("leaf003", port, peer, peer_port, "w=2 s=4 e=2")
    for port in (1, 2):
        tree.cable("leaf001", port, f"node{7 + port:05}", 1, "w=16 s=4 e=4")
        tree.cable("leaf002", port, f"node{15 + port:05}", 1, "w=2 s=4 e=2")
    with Fabric(tmp_path, tree) as fabric:
        fabric.plant("leaf000", 3, PortXmitWait=2**32 - 1, VL15Dropped=3)
        assert serious(fabric.json("ibfabricerr")) == []


def test_empty_ports_are_no_finding(small):
    small.plant("leaf000", 8, SymbolErrorCounter=65535, LinkDownedCounter=3)
    assert small.json("ibfabricerr")["findings"] == []


def test_job_check_judges_and_queries_only_its_cables(reference):
    reference.plant("leaf005", 3, SymbolErrorCounter=50)
    reference.plant("leaf008", 5, SymbolErrorCounter=50)
    reference.console('Error "node00800"[1] 100')
    result, sent = reference.audit("ibfabricerr", "check", "--json", "--nodes", "node[00100-00163]", exit=1)
    report = json.loads(result.stdout)
    assert serious(report) == [("physical", "leaf005/3", "node00102/1")] and report["complete"]
    assert report["cables_checked"] == 64 and sent["pma"] == (64 + 4) + 2 * 128


def test_interval_judges_only_what_changes(small):
    small.plant("leaf001", 1, SymbolErrorCounter=50)
    report = small.json("ibfabricerr", "-i", 0.2)
    assert report["findings"] == [] and report["judged"] == "change" and report["seconds"] > 0.1


def test_findings_as_metrics_name_the_cable(small):
    small.plant("node00005", 1, LocalLinkIntegrityErrors=1)
    metrics = checked_metrics(small.run("ibfabricerr", "--format", "prometheus", exit=1).stdout)
    assert metrics.value("ibfabric_check_finding", kind="physical", severity="critical", name="leaf001", port=2,
                         peer_name="node00005 mlx5_0", peer_port=1) == 1
    assert metrics.value("ibfabric_check_findings", severity="warning") == 0 and metrics.value("ibfabric_check_scrape_ok") == 1


def test_state_reports_each_change_once(small):
    def check(exit):
        return serious(small.json("ibfabricerr", "--state", "state", exit=exit))

    small.plant("node00005", 1, SymbolErrorCounter=50)
    assert check(1) == [("physical", "leaf001/2", "node00005/1")]
    assert check(0) == []
    small.console('Error "node00005"[1] 100 17')
    assert check(1) == check(1) == [("unreachable", "leaf001/2", "node00005/1")]
    small.console('Error "node00005"[1] 0')
    assert check(0) == []
    small.console('Unlink "node00006"[1]')
    assert check(1) == [("missing", "leaf001/3", "node00006/1")]


def total(fabric, **options):
    report = fabric.json("ibfabricerr", "sweep", "--state", "state", **options)
    return ports_by_name(report)["leaf001", 2]["counters"]["SymbolErrorCounter"]


def test_totals_survive_clears_a_full_disk_and_overlap(small):
    small.plant("leaf001", 2, SymbolErrorCounter=100)
    assert total(small) == 100
    small.run("perfquery", "-R", small.lids()["leaf001"], 2)
    small.plant("leaf001", 2, SymbolErrorCounter=7)
    before = (small.directory / "state").read_bytes()
    full = small.run("ibfabricerr", "sweep", "--state", "state", exit=3,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert full.stdout == "" and (small.directory / "state").read_bytes() == before
    with open(small.directory / "state.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in small.run("ibfabricerr", "sweep", "--state", "state", exit=3).stderr
    assert total(small) == total(small) == 107
    small.run("ibfabricerr", "sweep", "--state", "state", "--json", "--output", "totals.json")
    assert "cannot be compared" in small.run("ibfabricerr", "--since", "totals.json", exit=2).stderr


def test_totals_survive_kill_9(reference):
    reference.plant("leaf001", 2, SymbolErrorCounter=100)
    assert total(reference) == 100
    reference.plant("leaf001", 2, SymbolErrorCounter=1)
    reference.run("ibfabricerr", "sweep", "--json", "--output", "now.json")
    rng = random.Random(1)
    for _ in range(20):
        with background(BIN / "ibfabricerr", "sweep", "--state", "state", "--from-file", "now.json",
                        cwd=reference.directory, stdout=subprocess.DEVNULL):
            time.sleep(rng.uniform(0.02, 0.25))
    assert total(reference) == 101 and not list(reference.directory.glob("state.corrupt*"))


def test_corrupt_state_is_set_aside(small):
    total(small)
    cut = (small.directory / "state").read_bytes()[:3000]
    (small.directory / "state").write_bytes(cut)
    assert "set aside as state.corrupt" in small.run("ibfabricerr", "sweep", "--state", "state").stderr
    assert (small.directory / "state.corrupt").read_bytes() == cut and total(small) == 0


def test_reset_clears_only_what_it_was_told_to(small):
    def counters():
        ports = ports_by_name(small.json("ibfabricerr", "sweep"))
        return [ports[place]["counters"][name] for place in (("leaf001", 2), ("leaf002", 2)) for name in ("LinkDownedCounter", "PortRcvErrors")]

    for leaf in ("leaf001", "leaf002"):
        small.plant(leaf, 2, LinkDownedCounter=255, PortRcvErrors=8)
    assert "say what to reset" in small.run("ibfabricerr", "reset", "--yes", exit=2).stderr
    assert "add --yes" in small.run("ibfabricerr", "reset", "--all", exit=2).stderr
    assert "empty" in small.run("ibfabricerr", "reset", "--nodes", "", "--yes", exit=2).stderr
    result, sent = small.audit("ibfabricerr", "reset", "--all", "--dry-run", "--yes")
    assert sent["sets"] == 0 and "255" in result.stdout and counters() == [255, 8, 255, 8]

    cleared = small.json("ibfabricerr", "reset", "--saturated", "--nodes", "leaf001", "--yes")["cleared"]
    assert [(row["name"], row["port"], row["counter"], row["value"]) for row in cleared] == [("leaf001", 2, "LinkDownedCounter", 255)]
    assert counters() == [0, 8, 255, 8]
    small.plant("leaf002", 2, "PortCountersExtended", PortXmitData=10**12)
    small.run("ibfabricerr", "reset", "--nodes", "leaf002/2", "--yes")
    assert counters() == [0, 8, 0, 0] and ports_by_name(small.json("ibfabricerr", "sweep"))["leaf002", 2]["tx_bytes"] < 10**6


def test_reset_never_loses_the_values(small):
    small.plant("leaf001", 2, PortRcvErrors=8)
    variables = " ".join(f"{name}={value}" for name, value in small.env().items())
    result = run("sh", "-c", f"{variables} {BIN}/ibfabricerr reset --all --errors-only --yes >/dev/full", cwd=small.directory, exit=3)
    assert "leaf001,2,PortRcvErrors,8,cleared" in result.stderr


def test_lost_cable_shows_the_errors_that_killed_it(small):
    save_baseline(small)
    small.plant("leaf001", 2, SymbolErrorCounter=5000, LinkDownedCounter=40)
    small.console('Unlink "node00005"[1]')
    for options in (["--since", "baseline.json"], ["--nodes", "leaf001/2"]):
        (finding,) = small.json("ibfabricerr", *options, exit=1)["findings"]
        assert (finding["kind"], finding["severity"]) == ("missing", "critical") and "5,000" in finding["evidence"]


def test_restarted_switch_is_one_finding(small):
    save_baseline(small)
    for peer, port, _ in small.topology.nodes["leaf002"]["cables"].values():
        small.plant(peer, port, LinkDownedCounter=1)
    assert serious(small.json("ibfabricerr", "--since", "baseline.json", exit=1)) == [("flap", "leaf002/None")]
    assert serious(small.json("ibfabricerr")) == []


def test_nodes_behind_stale_routes_are_one_finding(small):
    save_baseline(small)
    small.console('Unlink "leaf000"[5]')
    assert serious(small.json("ibfabricerr", "--since", "baseline.json", exit=1)) == [("missing", "leaf000/5", "spine000/1"), ("unreachable",)]


def test_cache_does_not_hide_a_link_that_went_down(small):
    (small.directory / "cabling.txt").write_text(small.run("ibnetdiscover", "--cache", "cache").stdout)
    small.console('Unlink "leaf002"[6]', 'Unlink "node00005"[1]')
    small.configure()
    (small.directory / "now.txt").write_text(small.run("ibnetdiscover").stdout)
    for source in (["--load-cache", "cache"], ["--from-file", "now.txt"]):
        assert serious(small.json("ibfabricerr", *source, "--expect", "cabling.txt", exit=1)) == [
            ("missing", "leaf001/2", "node00005/1"), ("missing", "leaf002/6", "spine001/3")]


def test_another_fabrics_baseline_is_refused(small):
    (small.directory / "other.json").write_text(small.run("ibfabricerr", "sweep", "--json").stdout.replace("0x0002c9", "0x0002c8"))
    for option in ("--since", "--expect"):
        assert "no node of this fabric" in small.run("ibfabricerr", option, "other.json", exit=2).stderr


def test_saved_text_may_share_a_state_and_lists_only_some_nodes(small):
    small.plant("node00005", 1, SymbolErrorCounter=50)
    (small.directory / "errors.txt").write_text(small.run("ibqueryerrors", "--skip-sl", "-r", exit=1).stdout)
    small.run("ibfabricerr", "--state", "state", exit=1)
    small.run("ibfabricerr", "--state", "state", "--from-file", "errors.txt")
    small.run("ibfabricerr", "--state", "state")
    assert small.json("ibfabricerr", "--from-file", "errors.txt", "--nodes", "node00001", exit=4)["findings"] == []
