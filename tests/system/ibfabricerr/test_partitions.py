"""Partitions as OpenSM sets them up on ibsim, and as ibdiagnet saves them."""

import shutil

import pytest
from support.fabric import Fabric, fat_tree
from support.ports import ManyPorts
from support.saved import IBDIAGNET, db_csv
from support.timer import UnitTimer
from support.tools import run, run_json

HOSTS = [f"node{number:05}" for number in range(12)]
NEXT_LINE = ",\n"
JOB = ("--paths", "--nodes")


def set_partitions(fabric, *flags, **partitions):
    """Each partition is named like p10, and lists hosts. A name that ends in a minus is a limited member."""
    lines = ["Default=0x7fff: ALL=limited, SELF=full;"]
    for name, hosts in partitions.items():
        members = (
            f'{fabric.topology.nodes[host.rstrip("-")]["guid"] + 1:#x}={"limited" if host[-1] == "-" else "full"}'
            for host in hosts
        )
        lines.append(f"{name}=0x{name[1:]}: {NEXT_LINE.join(members)};")
    (fabric.directory / "partitions.conf").write_text("\n".join(lines) + "\n")
    fabric.configure("-P", "partitions.conf", *flags)


def without(host, instead=()):
    return [each for each in HOSTS if each != host] + list(instead)


def told(report):
    return [
        (finding["rule"], finding["severity"], *(end["name"].split()[0] for end in finding["ends"]))
        for finding in report["findings"]
        if finding["rule"].startswith("partition")
    ]


def check(fabric, *options):
    return fabric.json("ibfabricerr", "check", *options, exit=(0, 1))


def test_hosts_that_are_alike_are_quiet(small):
    assert check(small)["partitions_checked"] is None
    set_partitions(small, p10=HOSTS)
    assert (check(small)["partitions_checked"], check(small)["findings"]) == (12, [])
    assert check(small, *JOB, "node[00000-00011]")["findings"] == []


@pytest.mark.parametrize("instead", [[], ["node00007-"]], ids=["absent", "limited"])
def test_a_host_with_fewer_rights_than_its_peers(small, instead):
    set_partitions(small, p10=without("node00007", instead))
    assert told(check(small)) == [("partition_differs", "warning", "node00007")]
    assert "0x0010" in small.run("ibfabricerr", "check", exit=1).stdout
    drained = small.run("ibfabricerr", "check", "--print-hosts", exit=1).stdout.split()
    assert drained == ([] if instead else ["node00007"])


def test_tenants_are_no_fault_until_a_job_spans_them(small):
    set_partitions(small, p10=HOSTS[:9], p20=HOSTS[9:])
    assert all(severity == "info" for _, severity, *_ in told(check(small)))
    assert small.run("ibfabricerr", "check", *JOB, "node[00001-00008]")
    spanning = small.run("ibfabricerr", "check", *JOB, "node[00001-00009]", exit=1).stdout
    assert "node00009 cannot talk to node[00001-00008]" in " ".join(spanning.split())


def test_limited_members_cannot_talk_to_each_other(small):
    set_partitions(small, p10=[f"{host}-" for host in HOSTS])
    assert told(check(small, *JOB, "node[00002-00005]")) == [("partition_split", "critical")]


def test_a_switch_port_that_lacks_its_hosts_key(small, tmp_path):
    with ManyPorts(tmp_path / "host") as host:
        host.add("mlx5_0", small, "node00000", features=["enforcement"])
        set_partitions(small, p10=without("node00007"))
        # With this option, OpenSM leaves the switches' tables as they are.
        set_partitions(small, "--part_enforce", "off", p10=HOSTS)
        assert told(check(host)) == [("partition_dropped", "warning", "leaf001", "node00007")]
        assert told(check(small)) == []
        set_partitions(small, p10=HOSTS)
        assert told(check(host)) == []


def test_the_alert_lasts_until_the_host_has_its_partition(small):
    set_partitions(small, p10=HOSTS)
    timer = UnitTimer(small)
    for minute in range(60):
        if minute in (3, 40):
            set_partitions(small, p10=HOSTS if minute == 40 else without("node00007"))
        timer.tick(minute)
        if minute == 30:
            assert told(timer.json("check")) == [("partition_differs", "warning", "node00007")]
    ((labels, first, last, minutes),) = timer.alerts()
    assert labels["rule"] == "partition_differs" and last >= 39 and minutes == last - first + 1
    assert told(timer.json("check")) == []


def test_a_fabric_without_partitions_is_only_sampled(tmp_path):
    with Fabric(tmp_path, fat_tree()) as fabric:
        plain = fabric.audit("ibfabricerr", "check")[1]
        set_partitions(fabric, p10=[name for name in fabric.topology.nodes if "node" in name and name != "node00777"])
        result, partitioned = fabric.audit("ibfabricerr", "check", exit=1)
        assert "node00777" in result.stdout
        assert plain["smp"] + 800 < partitioned["smp"]


def test_a_snapshot_keeps_the_tables(small):
    set_partitions(small, p10=without("node00007"))
    (small.directory / "saved.json").write_text(small.run("ibfabricerr", "sweep", "--json").stdout)
    assert told(check(small, "--from-file", "saved.json")) == [("partition_differs", "warning", "node00007")]


def saved_folder(tmp_path):
    """ibdiagnet's folder of the cases, with each adapter's node GUID, port GUID and name."""
    folder = shutil.copytree(IBDIAGNET, tmp_path / "ibdiagnet2")
    ports = run_json("ibfabricerr", "sweep", "--from-file", folder, exit=None)["ports"]
    return folder, [port for port in ports if port["type"] == "ca"]


def pkey_file(adapters):
    """The last adapter is only a limited member of the tenant's partition."""
    lines = []
    for key in (0x7FFF, 0x10):
        lines.append(f"GROUP PKey:{key:#06x} Hosts:{len(adapters)}")
        lines += [
            f'   {"Full" if key == 0x10 and port != adapters[-1] else "Part"} '
            f'{port["name"].split()[0]}/U1/P1 lid={port["lid"]:#06x} guid={port["port_guid"]} dev=4123'
            for port in adapters
        ]
        lines.append("-" * 40)
    return "\n".join(lines) + "\n"


def test_ibdiagnets_pkey_file(tmp_path):
    folder, adapters = saved_folder(tmp_path)
    (folder / "ibdiagnet2.pkey").write_text(pkey_file(adapters))
    report = run_json("ibfabricerr", "check", "--from-file", folder, exit=1)
    assert told(report) == [("partition_differs", "warning", adapters[-1]["name"].split()[0])]


def test_a_pkey_file_that_is_cut_short_accuses_nobody(tmp_path):
    folder, adapters = saved_folder(tmp_path)
    (folder / "ibdiagnet2.pkey").write_text("".join(pkey_file(adapters).splitlines(True)[:-2]))
    result = run("ibfabricerr", "check", "--from-file", folder, "--json", exit=None)
    assert "ibdiagnet2.pkey" in result.stderr and "partition_differs" not in result.stdout


def test_the_pkey_section_of_a_db_csv(tmp_path):
    folder, adapters = saved_folder(tmp_path)
    rows = [
        f'{port["guid"]},{port["port_guid"]},{port["port"]},0,{index},{key:#x},{is_full:d}'
        for port in adapters
        for index, key, is_full in ((0, 0x7FFF, False), (1, 0x10, port != adapters[-1]))
    ]
    with open(folder / "ibdiagnet2.db_csv", "a") as file:
        file.write(db_csv({"PKEY": ["NodeGUID,PortGUID,LocalPortNum,BlockNum,Index,PKeyBase,Membership", *rows]}))
    report = run_json("ibfabricerr", "check", "--from-file", folder, exit=1)
    assert told(report) == [("partition_differs", "warning", adapters[-1]["name"].split()[0])]
