"""A host on a compute fabric with planes, a storage fabric and NVLink's subnet at once."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from support.fabric import Fabric, Topology
from support.logs import timeout
from support.metrics import checked_metrics
from support.planes import xdr_tree
from support.ports import ManyPorts
from support.timer import UnitTimer

HOSTS = [f"gpu{number:04}" for number in range(8)]


def flat(name, device, first_guid, hosts=HOSTS, servers=()):
    """Two switches. Its LIDs and its prefix are those of every other simulated fabric."""
    topology = Topology()
    names = [*hosts, *servers]
    for index, host in enumerate(names):
        topology.add("Ca", host, 1, f"{host} {device}", first_guid + 0x100 * index)
    for side in (0, 1):
        topology.add("Switch", f"{name}{side}", 16, guid=first_guid + 0x10000 + 0x100 * side)
    for index, host in enumerate(names):
        topology.cable(f"{name}{index % 2}", index // 2 + 1, host, 1)
    topology.cable(f"{name}0", 15, f"{name}1", 15)
    return topology


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        compute, storage, nvlink = (
            stack.enter_context(Fabric(tmp_path / name, topology))
            for name, topology in {
                "compute": xdr_tree(),
                "storage": flat("store", "mlx5_8", 0x0002C90400000000, servers=["oss1", "oss2"]),
                "nvlink": flat("nvswitch", "mlx5_0", 0x0002C90500000000, HOSTS[:1]),
            }.items()
        )
        host = stack.enter_context(ManyPorts(tmp_path / "host"))
        host.add_nvlink("mlx5_0", nvlink, "gpu0000")
        host.add_with_planes("mlx5_4", "smi0", compute, "gpu0000")
        host.add_with_planes("mlx5_5", "smi1", compute, "gpu0001")
        host.add("mlx5_8", storage, "gpu0000")
        yield SimpleNamespace(host=host, compute=compute, storage=storage, nvlink=nvlink)


def told(report):
    return sorted(
        (finding["rule"], *(end["subnet"] for end in finding["ends"][:1]))
        for finding in report["findings"]
        if finding["severity"] != "info"
    )


def kinds(sent):
    return {port: set(counts) - {"vendor"} for port, counts in sent.items()}


@pytest.mark.parametrize("command", [["check"], ["check", "--routes"], ["record", "--history", "h.db"], ["sweep"]])
def test_every_mad_goes_to_the_right_device_and_none_to_nvlinks(site, command):
    site.host.run("ibfabricerr", *command, exit=(0, 1))
    assert kinds(site.host.sent()) == {"smi0.1": {"smp"}, "mlx5_4.1": {"counters"}, "mlx5_8.1": {"smp", "counters"}}


def test_a_check_covers_each_subnet_once_and_says_which(site):
    report = site.host.json("ibfabricerr", "check")
    assert report["findings"] == [] and report["subnets"] == ["mlx5_4", "mlx5_8"]
    text = site.host.run("ibfabricerr", "check").stdout
    assert "mlx5_4" in text and "mlx5_8" in text
    site.compute.console('Unlink "gpu0006"[4]')
    site.storage.plant("store1", 2, LinkDownedCounter=200, SymbolErrorCounter=65535)
    site.nvlink.plant("nvswitch0", 1, SymbolErrorCounter=65535)
    found = told(site.host.json("ibfabricerr", "check", exit=1))
    assert ("missing_plane", "mlx5_4") in found and {subnet for _, subnet in found} == {"mlx5_4", "mlx5_8"}


def test_only_several_subnets_give_metrics_a_label(site):
    site.storage.plant("store1", 2, SymbolErrorCounter=65535)
    for command in ("check", "sweep"):
        both = site.host.run("ibfabricerr", command, "--format", "prometheus", exit=(0, 1)).stdout
        checked_metrics(both)
        assert 'subnet="mlx5_8"' in both
        one = site.host.run("ibfabricerr", command, "-C", "mlx5_8", "--format", "prometheus", exit=(0, 1)).stdout
        assert "store1" in one and "subnet=" not in one


def test_nvlink_is_read_only_by_name(site):
    assert "nvswitch0" in site.host.run("ibfabricerr", "links", "-C", "mlx5_0").stdout
    assert set(site.host.sent()) == {"mlx5_0.1"}
    for device in ("mlx5_4", "mlx5_5", "smi0", "smi1", "mlx5_8"):
        site.host.remove(device)
    for command in (["ibfabricerr", "check"], ["ibfabricerr", "reset", "--all", "--yes"], ["ibtraffic", "fabric"]):
        assert "NVLink" in site.host.run(*command, exit=(2, 3)).stderr
    assert site.host.sent() == {}


def test_a_missing_smi_device_is_told_with_the_command_that_makes_it(site):
    site.host.remove("smi0")
    assert site.host.json("ibfabricerr", "check")["findings"] == []
    site.host.remove("smi1")
    result = site.host.run("ibfabricerr", "check", exit=4)
    assert "rdma dev add smi_mlx5_4 type SMI parent mlx5_4" in " ".join((result.stdout + result.stderr).split())
    assert "type SMI parent mlx5_5" in site.host.run("ibfabricerr", "check", "-C", "mlx5_5", exit=3).stderr


def test_reset_refuses_to_guess(site):
    site.storage.plant("store1", 2, SymbolErrorCounter=7)
    reset = ("ibfabricerr", "reset", "--all", "--yes")

    def errors():
        return sum(
            port["counters"].get("SymbolErrorCounter", 0) for port in site.host.json("ibfabricerr", "sweep")["ports"]
        )

    refusal = site.host.run(*reset, exit=2).stderr
    assert "mlx5_4" in refusal and "mlx5_8" in refusal and errors() == 7
    site.host.run(*reset, "-C", "mlx5_4")
    assert errors() == 7
    site.host.run(*reset, "-C", "mlx5_8")
    assert errors() == 0


def test_the_storage_fabric_stays_out_of_slurms_topology(site):
    slurm = site.host.run("ibfabricerr", "topology", "--format", "slurm").stdout
    assert "Nodes=gpu[0000-0003]" in slurm and "store" not in slurm and "oss" not in slurm


def test_saved_subnets_are_read_together(site):
    for name in ("compute", "storage"):
        (site.host.directory / f"{name}.txt").write_text(getattr(site, name).run("ibnetdiscover").stdout)
    report = site.host.json(
        "ibfabricerr", "check", "--from-file", "compute.txt", "--from-file", "storage.txt", exit=(0, 4)
    )
    assert told(report) == [] and report["subnets"] == ["compute", "storage"]
    site.host.run("ibfabricerr", "sweep", "-C", "mlx5_8", "--json", "--output", "storage.json")
    mixed = site.host.json("ibfabricerr", "check", "--from-file", "compute.txt", "--from-file", "storage.json", exit=4)
    assert any("no subnet manager was checked" in problem["error"] for problem in mixed["problems"])
    (site.host.directory / "both.json").write_text(site.host.run("ibfabricerr", "sweep", "--json").stdout)
    saved = site.host.json("ibfabricerr", "check", "--from-file", "both.json")
    assert saved["findings"] == [] and len(saved["subnets"]) == 2


def test_a_history_keeps_its_subnet_when_another_joins(site):
    timer = UnitTimer(site.host)
    timer.tick(0, "-C", "mlx5_8")
    site.storage.console('Unlink "oss2"[1]')
    for minute in range(1, 20):
        timer.tick(minute, *(["-C", "mlx5_8"] if minute < 15 else []))
    report = timer.json("check")
    assert told(report) == [("host_down", "mlx5_8")] and len(report["subnets"]) == 2
    assert [event["event"] for event in timer.json("events")["events"]] == ["link_down"]


def test_a_reboot_is_a_reboot_and_one_lost_rail_is_not(site):
    timer = UnitTimer(site.host)
    timer.tick(0)
    site.compute.console(*(f'Unlink "gpu0006"[{plane}]' for plane in (1, 2, 3, 4)))
    site.storage.console('Unlink "gpu0006"[1]', 'Unlink "gpu0003"[1]')
    for fabric in (site.compute, site.storage):
        fabric.configure()
    for minute in (1, 2, 30):
        timer.tick(minute)
    found = {finding["rule"]: json.dumps(finding) for finding in timer.json("check")["findings"]}
    assert "gpu0006" in found.pop("host_down")
    assert found and all("gpu0003" in text and "gpu0006" not in text for text in found.values())


def test_a_subnet_that_is_lost_is_partial_and_its_alerts_go_on(site):
    # A small fabric in place of the one with planes keeps the many runs short.
    for device in ("mlx5_4", "mlx5_5", "smi0", "smi1"):
        site.host.remove(device)
    site.host.add("mlx5_2", site.nvlink, "gpu0000")
    timer = UnitTimer(site.host)
    for minute in range(50):
        if minute == 2:
            site.storage.console('Unlink "oss2"[1]')
        site.host.set_link("mlx5_8", not 25 <= minute < 40)
        timer.tick(minute)
        if minute == 30:
            assert "subnet_unread" in [problem["kind"] for problem in timer.json("check")["problems"]]
    faults = [alert for alert in timer.alerts() if alert[0].get("peer_host") == "oss2"]
    assert [(last, minutes == last - first + 1) for _, first, last, minutes in faults] == [(49, True)]


def test_triage_looks_at_every_subnet(site):
    timer = UnitTimer(site.host)
    for minute in range(123, 128):
        if minute == 125:
            site.storage.plant("store1", 2, LinkDownedCounter=3, SymbolErrorCounter=9000)
        timer.tick(minute)
    log = timeout("gpu0002", "gpu0003").replace("hca mlx5_0", "hca mlx5_8")
    report = json.loads(timer.run("rdmatriage", "-", "--json", input=log, exit=1).stdout)
    assert report["cause"] == "network" and "store1" in json.dumps(report)
