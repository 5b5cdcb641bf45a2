"""Rails, plans and Slurm's topology from what hosts have heard by LLDP."""

import json

import pytest
from support.fleet import Host, compare, copies, lines_of, lldp_text, verdicts
from support.roce import stack
from support.tools import run

RAILS, RACK = 4, 8


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    heard = lldp_text({f"eth{rail}": ("leaf", "swp1") for rail in range(RAILS)})
    return Host(tmp_path_factory.mktemp("host"), rails=RAILS).snapshot("--lldp", "-", input=heard)


def plug(host, rail, leaf, port):
    host["ports"][rail]["neighbours"][0].update(name=f"{leaf}.example.org", chassis=leaf, port=port)


def swap(first, second):
    for one, other in zip(first["neighbours"], second["neighbours"]):
        for key in ("name", "chassis", "port"):
            one[key], other[key] = other[key], one[key]


@pytest.fixture
def hosts(line):
    """Three racks, each with a leaf for each rail."""
    fleet = copies(line, 3 * RACK)
    for number, host in enumerate(fleet):
        for rail in range(RAILS):
            plug(host, rail, f"r{number // RACK}-leaf{rail}", f"swp{number % RACK + 1}")
    return fleet


@pytest.fixture
def plan(tmp_path):
    def write(row="r{rack}-leaf{rail},Port {port},{host},{host} mlx5_{rail}",
              heading="#StartDevice,StartPort,EndDevice,EndPort", more=()):
        rows = [row.format(rack=number // RACK, rail=rail, port=number % RACK + 1, host=f"elm{number + 1:02}")
                for number in range(3 * RACK) for rail in range(RAILS)]
        (tmp_path / "plan.csv").write_text("\n".join([heading, *rows, *more]))
        return "--expect", tmp_path / "plan.csv"
    return write


def test_swapped_rails_are_one_finding_and_silence_is_none(hosts):
    for host in hosts[:3]:
        host["ports"][2]["neighbours"] = []
    assert compare(hosts, exit=0)["findings"] == []
    swap(hosts[9]["ports"][0], hosts[9]["ports"][3])
    (finding,) = compare(hosts, exit=1)["findings"]
    assert (finding["rule"], finding["hosts"]) == ("rail", ["elm10"])
    assert finding["advice"] == "Swap the cables in r1-leaf3.example.org swp2 and r1-leaf0.example.org swp2."
    assert finding["ends"] == [{"host": "elm10", "device": "mlx5_0", "port": 1},
                               {"guid": None, "name": "r1-leaf3.example.org", "port": None, "label": "swp2",
                                "subnet": None, "plane": None}]


def test_an_adapter_on_another_rack_s_leaf(hosts):
    plug(hosts[0], 1, "r2-leaf1", "swp30")
    report = compare(hosts)
    assert verdicts(report) == [("info", "rail", ["elm01"])] and "r0-leaf1" in report["findings"][0]["evidence"]


def test_a_host_that_numbers_its_adapters_otherwise_is_not_miscabled(hosts, plan):
    first, second = hosts[0]["ports"][:2]
    first["device"] = first["settings"]["device"] = "mlx5_1"
    second["device"] = second["settings"]["device"] = "mlx5_0"
    assert verdicts(compare(hosts)) == verdicts(compare(hosts, *plan())) == [("warning", "device", ["elm01"])]


def test_a_lost_adapter_whose_neighbours_move_up_is_one_finding(hosts, plan):
    ports = hosts[0]["ports"]
    for port, earlier in zip(ports[:0:-1], ports[-2::-1]):
        port["device"] = earlier["device"]
        port["settings"].update({name: earlier["settings"][name] for name in ("device", "slot")})
    del ports[0]
    assert verdicts(compare(hosts)) == verdicts(compare(hosts, *plan())) == [("warning", "fewer_adapters", ["elm01"])]


def test_addresses_that_have_followed_swapped_cables_are_their_effect(hosts):
    first, second = hosts[9]["ports"][:2]
    swap(first, second)
    for name in ("address", "subnet"):
        first["settings"][name], second["settings"][name] = second["settings"][name], first["settings"][name]
    assert verdicts(compare(hosts)) == [("warning", "rail", ["elm10"])]


def test_any_finding_names_the_switch_port(hosts, tmp_path):
    host = Host(tmp_path, name="elm25", number=25, rails=RAILS)
    host.devices[1].set_counters(symbol_error=50000)
    hosts[0]["ports"][2]["settings"]["mtu"] = 1500
    own = host.snapshot("--lldp", "-", input=lldp_text({"eth1": ("r2-leaf1", "Ethernet1/9")}))
    text = run("rdmastat", "compare", input=lines_of(hosts) + own, exit=1).stdout
    assert "elm25 mlx5_1/1 <-> r2-leaf1 Ethernet1/9" in text and "elm01 mlx5_2/1 <-> r0-leaf2.example.org swp1" in text


SPELLINGS = [
    {}, {"row": "{host};eth{rail};R{rack}-LEAF{rail};SWP{port}", "heading": "Cables\n\nFrom;From Port;To;To Port"},
    {"row": "r{rack}-leaf{rail}.example.org,{port}.0,{host}.example.org mlx5_{rail},1",
     "heading": "name,port,peer_name,peer_port"},
    {"more": ["spine0,1,r0-leaf0,33", "r0-leaf0,9,oak1,mlx5_0", "oob,1,elm01,BMC", "elm01,mlx5_0,r0-leaf0,Port 1"]},
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_plan_finds_swaps_and_moves(hosts, plan, spelling):
    assert compare(hosts, *plan(**spelling), exit=0)["findings"] == []
    swap(hosts[0]["ports"][1], hosts[1]["ports"][1])
    swap(hosts[9]["ports"][0], hosts[9]["ports"][3])
    plug(hosts[20], 2, "r0-leaf2", "swp30")
    assert verdicts(compare(hosts, *plan(**spelling), exit=1)) == [
        ("warning", "wrong_cable", names) for names in (["elm10"], ["elm21"], ["elm01", "elm02"])]
    result = run("rdmastat", "compare", *plan(**spelling), "--print-hosts", input=lines_of(hosts), exit=1)
    assert result.stdout == "elm[10,21]\n"


def test_a_bare_port_number_must_have_one_meaning(hosts, plan):
    for style in ("Ethernet1/{}", "Ethernet{}/1"):
        for number in range(RACK):
            plug(hosts[number], 0, "r0-leaf0", style.format(number + 1))
        assert compare(hosts, *plan(), exit=0)["findings"] == []
    plug(hosts[2], 0, "r0-leaf0", "Ethernet1/3")
    (problem,) = compare(hosts, *plan(), exit=4)["problems"]
    assert "plan.csv:10: the port 'Port 3' of 'r0-leaf0' can mean 'Ethernet1/3' or 3/1" in problem["error"]


def test_a_plan_without_adapters_takes_any(hosts, plan):
    options = plan("r{rack}-leaf{rail},{port},{host},")
    assert compare(hosts, *options, exit=0)["findings"] == []
    plug(hosts[20], 2, "r2-leaf2", "swp30")
    swap(hosts[9]["ports"][0], hosts[9]["ports"][3])
    assert sorted(verdicts(compare(hosts, *options, exit=1))) == [
        ("warning", "rail", ["elm10"]), ("warning", "wrong_cable", ["elm21"])]


def test_what_a_plan_cannot_check_is_partial_and_not_miscabled(hosts, plan):
    hosts[3]["ports"][0]["neighbours"] = []
    for number, host in enumerate(hosts[:RACK]):
        plug(host, 1, "sonic", f"swp{number + 1}")
        plug(host, 2, "r0-leaf2", f"Ethernet{8 * number}")
    report = compare(hosts, *plan(more=["r0-leaf0,20,elm01,mlx5_9"]), exit=4)
    assert report["findings"] == []
    for cause, problem in zip(["plan.csv:98: elm01 has no adapter 'mlx5_9'", "no switch was heard on elm04",
                               "this one has heard 'sonic.example.org swp1'", "Ethernet0"],
                              report["problems"], strict=True):
        assert cause in problem["error"]


def test_a_plan_s_rate_and_a_plan_of_other_hosts(hosts, plan):
    heading = "Switch,Switch Port,Host,Adapter,Speed"
    assert compare(hosts, *plan("r{rack}-leaf{rail},{port},{host},mlx5_{rail},400G", heading), exit=0)["findings"] == []
    (finding,) = compare(hosts, *plan("r{rack}-leaf{rail},{port},{host},mlx5_{rail},800G", heading), exit=1)["findings"]
    assert (finding["rule"], len(finding["hosts"])) == ("slower_than_planned", 24)
    result = run("rdmastat", "compare", *plan("leaf,{port},oak{rail},mlx5_0"), input=lines_of(hosts), exit=2)
    assert "names none of the hosts" in result.stderr


def test_bonds_to_pairs_of_leaves_are_quiet_in_either_order(tmp_path):
    host = Host(tmp_path, rails=4)
    for bond, (first, second) in enumerate([host.ports[:2], host.ports[2:]]):
        stack(host, f"bond{bond}", [first.netdev, second.netdev])
        first.device.write_port({"gid_attrs/ndevs/0": f"bond{bond}"})
        (first.device.pci / "net" / second.netdev).symlink_to(second.path)
        host.remove(second.device)
    hosts = copies(host.snapshot("--lldp", "-", input=lldp_text({f"eth{n}": ("leaf", "swp1") for n in range(4)})), 8)
    for number, each in enumerate(hosts):
        for rail, port in enumerate(each["ports"]):
            for neighbour, side in zip(port["neighbours"], "ba" if number == 3 else "ab", strict=True):
                neighbour.update(name=f"leaf{rail}{side}", chassis=f"{rail}{side}", port=f"swp{number}")
    assert compare(hosts, exit=0)["findings"] == []
    swap(*hosts[5]["ports"])
    assert verdicts(compare(hosts, exit=1)) == [("warning", "rail", ["elm6"])]


def test_slurm_s_topology(hosts):
    plug(hosts[0], 1, "r2-leaf1", "swp30")
    for port in hosts[23]["ports"]:
        port["neighbours"] = []
    lines = run("rdmastat", "compare", "--format", "slurm", input=lines_of(hosts)).stdout.splitlines()
    assert [line for line in lines if line[0] != "#"] == [
        "SwitchName=r0-leaf0 Nodes=elm[01-08]", "SwitchName=r1-leaf0 Nodes=elm[09-16]",
        "SwitchName=r2-leaf0 Nodes=elm[17-23]",
        "SwitchName=fabric Switches=r0-leaf0,r1-leaf0,r2-leaf0"]
    assert "# Left out, since no switch of theirs is known: elm24." in lines
    assert "--lldp" in run("rdmastat", "compare", "--format", "slurm", input=lines_of(hosts[23:]), exit=2).stderr


def test_lldp_that_is_missing_ambiguous_or_in_another_form_costs_only_the_neighbours(tmp_path):
    host = Host(tmp_path, "store")

    def heard(text, exit=0):
        snapshot = json.loads(host.snapshot("--lldp", "-", input=text, exit=exit))
        return [each["name"] for port in snapshot["ports"] for each in port["neighbours"]], snapshot["problems"]

    several = json.loads(lldp_text({"eth0": ("leaf0", "swp1"), "eth1": ("leaf1", "swp1"), "a": ("leaf2", "swp1"),
                                    "b": ("dpu", "p0")}))
    _, _, second_switch, firmware = several["lldp"][0]["interface"]
    second_switch["name"], firmware["name"], firmware["chassis"][0]["capability"] = "eth0", "eth1", []
    assert heard(json.dumps(several)) == (["leaf1"], [])
    assert heard('{"lldp": [{}]}') == ([], [])
    for text, cause in [("", "is lldpd running?"), ('{"lldp": {"interface": {}}}', "json0"),
                        ("LLDP neighbors:", "json0"), ('{"lldp', "bad JSON")]:
        names, (problem,) = heard(text, exit=4)
        assert names == [] and cause in problem["error"]
