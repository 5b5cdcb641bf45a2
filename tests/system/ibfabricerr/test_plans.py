"""ibfabricerr check --expect with a cable plan, and the technician's list."""

import copy
import csv
import io
import random
import re

import pytest
from support.fabric import Fabric, Topology, small_tree
from support.plans import (HEADING, cables_of, csv_text, listing, ndt_rows, place, power_off, pull, rail_tree, replug)
from support.tools import run, run_json, sample


class Site:
    """A tree, its plan, and the fabric that was built from it."""

    def __init__(self, directory, tree):
        self.directory, self.planned, self.built = directory, tree, copy.deepcopy(tree)
        self.rows = [HEADING, *ndt_rows(tree)]

    def arguments(self, plan=None):
        (self.directory / "fabric").write_text(listing(self.built))
        plan = csv_text(self.rows) if plan is None else plan
        (self.directory / "plan.csv").write_bytes(plan.encode() if isinstance(plan, str) else plan)
        return "--from-file", self.directory / "fabric", "--expect", self.directory / "plan.csv"

    def check(self, *options, plan=None, exit=(0, 1)):
        return run_json("ibfabricerr", "check", *self.arguments(plan), *options, exit=exit)

    def findings(self, *options, plan=None):
        report = self.check(*options, plan=plan)
        assert report["complete"], report["problems"]
        return sorted((f["rule"], *map(place, f["ends"])) for f in report["findings"])

    def jobs(self):
        return [job["job"] for job in run_json("ibfabricerr", "recable", *self.arguments(), exit=(0, 1))["jobs"]]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, rail_tree())


def obey(site, job):
    """Does what a job says, as a technician who knows nothing else would."""
    ends, box = [], None
    for adapter, switch, port in re.findall(r"(gpu\d+ mlx5_\d)|(?:((?:leaf|spine)\d+) )?port (\d+)", job):
        box = switch or box
        ends.append((adapter, 1) if adapter else (box, int(port)))
    if job.startswith("Swap"):
        replug(site.built, ends, ends[::-1])
    elif job.startswith("Move"):
        replug(site.built, *zip(ends[::2], ends[1::2]))
    else:
        site.built.cable(*ends[0], *ends[1])


@pytest.mark.parametrize("seed", range(12))
def test_planted_faults_give_exactly_their_findings_and_the_jobs_mend_them(site, seed):
    choose = random.Random(seed)
    cables = cables_of(site.planned)
    choose.shuffle(cables)
    spare = [(name, node["ports"] - nth) for name, node in site.planned.nodes.items() if node["kind"] == "Switch"
             for nth in range(2)]
    choose.shuffle(spare)
    swaps, moves, absences = (choose.randint(0, 4) for _ in range(3))
    for _ in range(swaps):
        a, b = cables.pop()[0], cables.pop()[0]
        replug(site.built, (a, b), (b, a))
    for _ in range(moves):
        replug(site.built, (cables.pop()[0], spare.pop()))
    absent = [cables.pop() for _ in range(absences)]
    for near, _ in absent:
        pull(site.built, *near)
    wrong = set(cables_of(site.built)) - set(cables_of(site.planned))
    assert site.findings() == sorted(
        [("wrong_cable", *cable) for cable in wrong] + [("cable_down", *cable) for cable in absent]
    )
    jobs = site.jobs()
    assert len(jobs) == swaps + moves + absences
    for job in jobs:
        obey(site, job)
    assert cables_of(site.built) == cables_of(site.planned) and site.jobs() == []


def test_the_list_is_sorted_by_switch_and_uses_front_panel_labels(tmp_path):
    tree = rail_tree()
    tree.nodes["leaf01"].update(device=0xD2F2, ports=65)
    site = Site(tmp_path, tree)
    site.rows = [[row[0], "1/4/1", *row[2:]] if row[:2] == ["leaf01", "Port 7"] else row for row in site.rows]
    replug(site.built, (("leaf01", 7), ("leaf01", 20)), (("leaf12", 1), ("leaf12", 2)), (("leaf12", 2), ("leaf12", 3)),
           (("leaf12", 3), ("leaf12", 1)), (("leaf00", 1), ("leaf00", 2)), (("leaf00", 2), ("leaf00", 17)),
           (("gpu15 mlx5_0", 1), ("gpu15 mlx5_1", 1)), (("gpu15 mlx5_1", 1), ("gpu15 mlx5_0", 1)))
    power_off(site.built, "gpu04")
    rows = list(
        csv.DictReader(io.StringIO(run("ibfabricerr", "recable", *site.arguments(), "--format", "csv", exit=1).stdout))
    )
    assert [(row["switch"], row["job"]) for row in rows if row["action"] != "connect"] == [
        ("leaf00", "Move the cable in leaf00 port 2 to port 1."),
        ("leaf00", "Move the cable in leaf00 port 17 to port 2, once that is free."),
        ("leaf01", "Move the cable in leaf01 1/10/2 to 1/4/1."),
        ("leaf11", "Swap the cables in gpu15 mlx5_0 and gpu15 mlx5_1."),
        (
            "leaf12",
            "Move the cable in leaf12 port 1 to port 3, the one in port 3 to port 2, the one in port 2 to port 1.",
        ),
    ]
    assert "Power on gpu04, or connect leaf01 1/3/1 to gpu04 mlx5_1." in [row["job"] for row in rows]
    assert max(map(len, run("ibfabricerr", "recable", *site.arguments(), exit=1).stdout.splitlines())) <= 80


def with_extras(rows):
    return [
        (
            ["", "note, with a comma", *row[2:], "line one\nline two", *row[:2]]
            if index
            else ["", "Note", *row[2:], "More", *row[:2]]
        )
        for index, row in enumerate(rows)
    ]


FORMS = {
    "semicolons": lambda rows: csv_text(rows, delimiter=";", lineterminator="\r\n"),
    "tabs in UTF-16": lambda rows: csv_text(rows, delimiter="\t").encode("utf-16"),
    "a title": lambda rows: "sep=;\n"
    + csv_text([["Switch cabling, hall 2", "", "", ""], [""] * 4, *rows], delimiter=";"),
    "quotes and a BOM": lambda rows: csv_text(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "empty rows": lambda rows: csv_text(rows).replace("\n", "\n,,,\n\n"),
    "upper case": lambda rows: csv_text(rows).upper(),
    "spaces": lambda rows: csv_text(rows).replace(",", " , "),
    "other columns": lambda rows: csv_text(with_extras(rows)),
    "both ends": lambda rows: csv_text(rows + [row[2:] + row[:2] for row in rows[1:]]),
    "two files joined": lambda rows: csv_text(rows[:50] + [row[::-1] for row in rows[:1] + rows[50:]]),
    "bare ports": lambda rows: re.sub(r"Port (\d+)", r"\1.0", re.sub(r",gpu\d+ ", ",", csv_text(rows))),
    "MLNX-OS's ports": lambda rows: re.sub(r"Port (\d+)", r"IB1/\1", csv_text(rows)),
    "adapters as devices": lambda rows: re.sub(r"gpu\d+,(gpu\d+ mlx5_\d)", r"\1,1", csv_text(rows)),
    "hosts alone": lambda rows: re.sub(r",gpu\d+ mlx5_\d", ",", csv_text(rows)),
    "unused ports and a total": lambda rows: csv_text([*rows, ["leaf00", "Port 20", "", ""], ["Total", len(rows)]]),
    "pasted spaces": lambda rows: csv_text(rows).replace("Port ", "Port\u00a0").replace("2,", "2\u00a0,"),
    "spare ports": lambda rows: csv_text([*rows, ["leaf00", "Port 20", "N/A", "N/A"], ["leaf00", "19", "spare", "-"]]),
    "cables with names": lambda rows: csv_text(
        [
            ["Name", "Source", "Source Port", "Destination", "Destination Port"],
            *([f"c{line}", *row] for line, row in enumerate(rows[1:])),
        ]
    ),
    "other headings": lambda rows: csv_text(
        [["Source Device", "Source Port", "Destination Device", "Destination Port"], *rows[1:]]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_spreadsheets_save(site, form):
    plan = FORMS[form](site.rows)
    assert site.findings(plan=plan) == []
    replug(site.built, (("leaf02", 9), ("leaf02", 11)), (("leaf02", 11), ("leaf02", 9)))
    pull(site.built, "leaf13", 4)
    assert [finding[:2] for finding in site.findings(plan=plan)] == [
        ("cable_down", ("leaf13", 4)), ("wrong_cable", ("leaf02", 9)), ("wrong_cable", ("leaf02", 11))]


@pytest.mark.parametrize("row, cause", [
    (["leaf00", "Port ?", "spine0", "20"], "the port 'Port ?' of 'leaf00' cannot be understood"),
    (["leaf00", "01/04/2001", "spine0", "20"], "turned into a date"),
    (["leaf00", "12-Jan", "spine0", "20"], "turned into a date"),
    (["leaf00", "Blade 1", "spine0", "20"], "is written like 'Blade 16_Port 2/20'"),
    (["leaf00", "99", "spine0", "20"], "'leaf00' has no port '99'"),
    (["leaf00", "", "spine0", "20"], "the switch 'leaf00' needs a port"),
    (["", "20", "spine0", "20"], "has no device"),
    (["leaf00", "20", "LEAF00", "P20"], "both ends are the same port")])
def test_a_bad_row_is_named_and_costs_no_other(site, row, cause):
    site.rows.insert(4, row)
    [problem] = site.check(exit=4)["problems"]
    assert (
        problem["error"].startswith(f"{site.directory}/plan.csv:5: ")
        and cause in problem["error"]
        and problem["line"] == 5
    )
    pull(site.built, "leaf13", 9)
    assert [finding["rule"] for finding in site.check(exit=1)["findings"]] == ["cable_down"]


def test_of_rows_that_contradict_each_other_only_one_that_is_cabled_stays(site):
    site.rows = [HEADING, [*site.rows[3][:2], "spine0", "20"], *site.rows[1:], site.rows[3][2:] + site.rows[3][:2]]
    report = site.check(exit=4)
    assert [(problem["line"], problem["error"].split()[-1]) for problem in report["problems"]] == [(2, "5")]
    assert report["findings"] == []
    pull(site.built, "leaf00", 3)
    report = site.check(exit=4)
    assert [(problem["line"], problem["error"].split()[-1]) for problem in report["problems"]] == [
        (2, "5"),
        (5, "2"),
        (131, "2"),
    ]
    assert report["findings"] == []


@pytest.mark.parametrize(
    "plan, message",
    [
        ("StartDevice,StartPort,EndDevice\nleaf00,1,gpu00\n", "plan.csv:1: no heading is known for the port"),
        ("name,port,port,peer_name,peer_port\n", "plan.csv:1: two columns have the heading 'port'"),
        ("name,port,peer_name,peer_port\n", "has no row with both ends"),
        (
            'name,port,peer_name,peer_port\nleaf00,1,"gpu00,1\nleaf00,2,gpu01,1\n',
            "plan.csv:2: a quotation mark is not closed",
        ),
        (
            'name,port,peer_name,peer_port,note\nleaf00,1,gpu00,,"a\nleaf00,2,gpu01,,b"\n',
            "plan.csv:2: a quotation mark opens",
        ),
        ("name,port,peer_name,peer_port\nfar1,1,far2,1\n", "names no node of this fabric, such as 'far1'"),
        pytest.param(f"name,port,peer_name,peer_port\n{'x' * 70_000},1,far2,1\n", "plan.csv:2: the line is longer",
                     id="line"),
        pytest.param(
            "name,port,peer_name,peer_port\n" + "a,1,b,1\n" * 500_001, "more rows than the limit of 500,000", id="rows"
        ),
    ],
)
def test_a_file_that_is_no_use_is_refused(site, plan, message):
    assert message in run("ibfabricerr", "check", *site.arguments(plan), exit=2).stderr


def test_part_of_a_fabric_and_several_plans(site):
    hosts = [row for row in site.rows if row[2].startswith("gpu")]
    (site.directory / "uplinks.csv").write_text(csv_text([row for row in site.rows if row not in hosts]))
    site.rows = [HEADING, *hosts]
    [finding] = site.check(exit=0)["findings"]
    assert (finding["rule"], finding["severity"], len(finding["members"])) == ("outside_plan", "info", 64)
    assert site.findings("--expect", site.directory / "uplinks.csv") == []
    assert "not both" in run("ibfabricerr", *site.arguments(), "--expect", site.directory / "fabric", exit=2).stderr
    assert "only --expect takes" in run("ibfabricerr", "--from-file", site.directory / "plan.csv", exit=2).stderr


@pytest.mark.parametrize("has_uplinks", [True, False])
def test_a_rack_without_power_is_one_finding(site, has_uplinks):
    site.rows = [row for row in site.rows if has_uplinks or not row[2].startswith("spine")]
    power_off(site.built, "leaf1")
    [finding] = [finding for finding in site.check(exit=1)["findings"] if finding["severity"] != "info"]
    assert (finding["rule"], len(finding["ends"]), len(finding["hosts"])) == ("switch_down", 4, 8)
    assert "4 switches (leaf[10-13]) and 8 hosts (gpu[10-17])" in finding["evidence"]
    assert len(site.jobs()) == 1
    assert [finding for finding in site.findings("--nodes", "gpu00") if finding[0] != "outside_plan"] == []
    assert site.check("--nodes", "gpu10", exit=1)["findings"][0]["rule"] == "switch_down"


def test_a_rack_of_hosts_is_one_finding_if_the_plan_says_which_it_is(site):
    power_off(site.built, "gpu00", "gpu01", "gpu05")
    assert [finding[0] for finding in site.findings()] == ["host_down"] * 3
    site.rows = [
        [*HEADING, "EndDeviceLocation"],
        *([*row, f"R{int(row[2][3:]) // 2}" if row[2].startswith("gpu") else ""] for row in site.rows[1:]),
    ]
    rack, host = site.check(exit=1)["findings"]
    assert (rack["hosts"], host["hosts"]) == (["gpu00", "gpu01"], ["gpu05"]) and "The rack R0" in rack["evidence"]


def test_nodes_without_names_are_known_by_their_place(site):
    for name, node in site.built.nodes.items():
        if node["kind"] == "Switch":
            node["description"] = "Quantum Mellanox Technologies"
        elif name.startswith("gpu03"):
            node["description"] = "MT4123 ConnectX6 Mellanox Technologies"
        elif name.startswith("gpu04"):
            node["description"] = name.replace("mlx5_", "HCA-")
    [finding] = site.check(exit=0)["findings"]
    assert (finding["rule"], len(finding["members"])) == ("known_by_place", 12 + 8)
    replug(site.built, (("leaf02", 1), ("leaf02", 2)), (("leaf02", 2), ("leaf02", 1)))
    site.built.nodes["gpu17 mlx5_3"]["description"] = "other mlx5_3"
    assert site.jobs() == ["Swap the cables in leaf02 port 1 and port 2.",
                           "leaf13 port 8 leads to other mlx5_3 instead of gpu17 mlx5_3. If the cable is right, "
                           "correct that node's name or line 121 of the plan."]


def test_rows_that_name_only_a_host(site):
    site.rows = [HEADING, *([*row[:3], ""] for row in site.rows if row[2][:3] == "gpu" and row[0][-1] != "3")]
    pull(site.built, "leaf00", 1)  # The adapter on rail 3, which is outside the plan, is no stand-in for it.
    power_off(site.built, "gpu01")
    for leaf in ("leaf01", "leaf02", "leaf03"):
        pull(site.built, leaf, 3)
    replug(site.built, (("leaf11", 1), ("leaf11", 20)), (("leaf10", 4), ("leaf12", 4)), (("leaf12", 4), ("leaf10", 4)))
    assert site.check(exit=1)["complete"]
    assert sorted(site.jobs()) == [
        "Connect leaf00 port 1 to gpu00 adapter-1, or reseat that cable.",
        *(f"Connect leaf0{rail} port 3 to gpu02 adapter-{rail}, or reseat that cable." for rail in (1, 2)),
        "Move the cable in leaf11 port 20 to port 1.",
        *(f"Power on gpu01, or connect leaf0{rail} port 2 to gpu01 adapter-{rail + 1}." for rail in range(3)),
        "Swap the cables in gpu13 mlx5_0 and gpu13 mlx5_2."]


def test_adapters_that_the_plan_calls_something_else(site):
    site.rows = [[*row[:3], row[3].replace("mlx5_", "ibp1s")] for row in site.rows]
    assert [finding[0] for finding in site.findings()] == ["known_by_place"]
    replug(site.built, (("leaf00", 1), ("leaf01", 1)), (("leaf01", 1), ("leaf00", 1)), (("leaf12", 2), ("leaf12", 20)))
    assert site.jobs() == ["Swap the cables in gpu00 mlx5_0 and gpu00 mlx5_1.",
                           "Move the cable in leaf12 port 20 to port 2."]


def test_wrong_names_move_no_cable(site):
    nodes = site.built.nodes
    for rail in range(4):
        nodes[f"gpu03 mlx5_{rail}"]["description"] = f"gpu03 mlx5_{rail + 1}"
    nodes["spine2"]["description"] = "MF0;switch-0a1b2c:MQM8700/U1"
    assert site.jobs() == []
    nodes["spine0"]["description"], nodes["spine1"]["description"] = (nodes[f"spine{n}"]["description"] for n in (1, 0))
    site.rows = [["leafO2", *row[1:]] if row[:2] == ["leaf02", "Port 5"] else row for row in site.rows]
    assert site.jobs() == [
        "leafO2 port 5 is not on the fabric. If line 38 of the plan names it correctly, move the cable in leaf02 "
        "port 5 there.",
        *(f"The switch called spine{n} is cabled as spine{1 - n} should be. Check its name before you move a cable."
          for n in (0, 1))]


def test_a_slip_in_a_short_plan_is_no_order_to_pull_an_uplink(site):
    plan = "Switch;Switch Port;Host;Host Port\nleaf00;11;gpu00;mlx5_0\nleaf00;2x;gpu01;mlx5_0\n"
    text = " ".join(run("ibfabricerr", "recable", *site.arguments(plan), exit=1).stdout.split())
    assert text.startswith("1 row of the plan could not be used.")
    assert "leaf00 port 11 leads to spine1 port 1, and is meant for another cable. If line 2 of the plan is" in text


def director_site(rows):
    """The fabric that a plan of edge switches and directors describes. Each blade has two chips."""
    tree = Topology()
    for switch, port, director, blade_port in rows:
        blade, chip, number = map(int, re.findall(r"\d+", blade_port))
        name = f"{director}/{blade}/{chip}"
        for node, ports, description in (
            (switch, 41, f"MF0;{switch}:MQM8700/U1"),
            (f"{switch}-host mlx5_0", 1, None),
            (name, 41, f"MF0;{director}-A:MCS8500/L{blade:02}/U{chip}"),
            (director, 41, f"MF0;{director}-A:MCS8500/S01/U1"),
        ):
            if node not in tree.nodes:
                tree.add("Switch" if description else "Ca", node, ports, description)
        tree.cable(switch, 1, f"{switch}-host mlx5_0", 1)
        tree.cable(name, 21, director, 2 * blade + chip)
        tree.cable(switch, int(port.split()[1]), name, number)
    return tree


def test_directors(tmp_path):
    rows = [[f"edge{edge}", f"Port {21 + n}", f"core{n // 2}", f"Blade {n % 2 + 1:02}_Port {edge % 2 + 1}/{edge}"]
            for edge in range(1, 7) for n in range(4)]
    site = Site(tmp_path, director_site(rows))
    site.rows = [HEADING, *rows]
    [finding] = site.check(exit=0)["findings"]
    assert len(finding["members"]) == 6  # The hosts' cables, and none of the links inside.
    replug(site.built, (("core1/2/2", 3), ("core1/2/1", 19)))
    assert site.jobs() == ["Move the cable in core1-A Blade 2_Port 1/19 to Blade 2_Port 2/3."]
    power_off(site.built, "core0")
    assert sum("1 switch (core0), with 12 cables" in job for job in site.jobs()) == 1


def test_a_real_plan(tmp_path):
    path = sample("Mellanox-ufm_sdk_3.0/ndt.csv")
    rows = [[row[3], row[4], row[6], row[7]] for row in csv.reader(path.open())][1:]
    # It gives 40 ports of one director two cables. The fabric is built by the first row of each.
    first = {}
    doubles = [line for line, row in enumerate(rows, 2) if first.setdefault(tuple(row[2:]), row) is not row]
    site = Site(tmp_path, director_site(first.values()))
    report = site.check(plan=path.read_bytes(), exit=4)
    assert [problem["line"] for problem in report["problems"]] == doubles and len(doubles) == 40
    assert [finding["rule"] for finding in report["findings"]] == ["outside_plan"]
    replug(site.built, ((rows[0][0], 21), (rows[0][0], 30)), ((rows[0][0], 30), (rows[0][0], 21)))
    report = site.check(plan=path.read_bytes(), exit=1)
    assert [finding["rule"] for finding in report["findings"]] == ["wrong_cable", "wrong_cable", "outside_plan"]


def test_our_own_list_is_a_plan_and_no_subnet_manager_is_needed(tmp_path):
    tree = small_tree()
    tree.nodes["leaf000"]["description"] = tree.nodes["leaf001"]["description"] = "=twin"
    with Fabric(tmp_path, tree, subnet_manager=False) as fabric:
        (tmp_path / "plan.csv").write_text(fabric.run("ibfabricerr", "links", "--format", "csv").stdout)
        assert fabric.run("ibfabricerr", "recable", "--expect", "plan.csv").stdout == "No cable needs work.\n"
        fabric.console('Unlink "leaf002"[1]', 'Unlink "leaf002"[2]', 'Link "leaf002"[1] "node00009"[1]',
                       'Link "leaf002"[2] "node00008"[1]', 'Unlink "leaf001"[5]')
        result, sent = fabric.audit("ibfabricerr", "recable", "--expect", "plan.csv", "-n", "-o", "job", exit=1)
        assert result.stdout.splitlines() == [
            f'Connect =twin ({tree.guid("leaf001")}) port 5 to spine000 port 2, or reseat that cable.',
            "Swap the cables in leaf002 port 1 and port 2."]
        assert sent["pma"] == sent["sets"] == 0
        findings = fabric.json("ibfabricerr", "check", "--expect", "plan.csv", exit=1)["findings"]
        assert sorted(finding["rule"] for finding in findings) == [
            "cable_down",
            "no_manager",
            "wrong_cable",
            "wrong_cable",
        ]
