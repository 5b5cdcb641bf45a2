"""The text that sites save from infiniband-diags, as it is and as terminals leave it."""

import gzip
import json
import random
import subprocess

import pytest
from support.fabric import Fabric, Topology, small_tree
from support.saved import CASES, cables, ports, problems, read, refusal_of
from support.tools import run, run_json, sample

PROGRAMS = ["ibnetdiscover", "ibnetdiscover -p", "ibnetdiscover -p -s", "ibnetdiscover -s", "ibnetdiscover -g",
            "ibnetdiscover -f", "iblinkinfo", "iblinkinfo -l", "iblinkinfo -p", "iblinkinfo -l -p"]
LAYOUTS = ["ibnetdiscover", "ibnetdiscover -p", "iblinkinfo", "iblinkinfo -l"]
ODD_NAMES = ['a "b" [1] #c', "it's - 'x' - 'y", "q ==( 4X)==> (z)", '" 1 1[] ==(Down/Polling)==> [] "', "CA: w:",
             "x ibwarn: [1] y", "lid 9 lmc 3 4xSDR"]


def mixed_fabric():
    """The small tree, and a router, an adapter with two ports, and slower cables."""
    tree = small_tree()
    tree.add_host("twin", ports=2)
    tree.cable("twin", 1, "leaf000", 7, "w=2 s=4 e=2")
    tree.cable("twin", 2, "leaf001", 7, "w=1 s=2")
    tree.add("Rt", "gateway", 1)
    tree.cable("gateway", 1, "leaf002", 8, "w=16 s=4 e=4")
    return tree


def one_switch():
    """The host that runs the programs has the last cable, so that a cut can leave no loose end."""
    tree = Topology()
    for host in range(4):
        tree.add_host(f"node{host}")
    tree.add("Switch", "edge", 8)
    for host, port in enumerate([6, 1, 2, 3]):
        tree.cable(f"node{host}", 1, "edge", port)
    return tree


def outputs_on(directory, topology, programs, **options):
    with Fabric(directory, topology, **options) as fabric:
        return {"live": fabric.json("ibfabricerr", "links"),
                **{program: fabric.run(*program.split()).stdout for program in programs}}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    return outputs_on(tmp_path_factory.mktemp("mixed"), mixed_fabric(), [*PROGRAMS, "iblinkinfo --switches-only"])


def case(name):
    return (CASES / name).read_text()


def findings(report):
    return [(finding["kind"], *((end["name"], end["port"]) for end in finding["ends"]))
            for finding in report["findings"]]


@pytest.mark.parametrize("name, count", [("ibnetdiscover-p.txt", 1), ("iblinkinfo.txt", 1),
                                         ("terminal-topology.txt", 2)])
def test_case_cables(name, count):
    report = run_json("ibfabricerr", "links", "--from-file", CASES / name)
    assert len(report["links"]) == count and report["complete"]
    assert cables(report)[0] == ([("edge-a", 1, 100), ("wren1 mlx5_0", 1, 1)], 4, "HDR")


def test_case_terminal_errors():
    report, messages = read("check", case("terminal-errors.txt"), exit=1)
    assert findings(report) == [("physical", ("edge-a", 2))]
    assert "skipped 2 lines" in messages and "the first is line 1" in messages


def test_case_old_counter_names(tmp_path):
    text = case("old-counter-names.txt")
    assert findings(read("check", text, "-s", "XmtWait", exit=1)[0]) == [("discard", ("edge-a", 2))]
    assert read("check", text, "-s", "XmtDiscards")[0]["findings"] == []
    (tmp_path / "limits").write_text("XmtDiscards=400\nSymbolErrors=10\nLinkDowned=1\n")
    assert read("check", text, "--threshold-file", tmp_path / "limits")[0]["findings"] == []


def test_case_mixed_models():
    assert read("check", case("mixed-models.txt"))[0]["findings"] == []


def test_case_no_lid():
    assert findings(read("check", case("no-lid.txt"), exit=1)[0]) == [("config", ("edge-a", 3), ("wren3 mlx5_0", 1))]
    assert ports(read("sweep", case("no-lid.txt"), exit=4)[0])["wren3 mlx5_0", 1]["lid"] is None


def test_case_name_map_with_a_placeholder(tmp_path):
    names = CASES / "names-with-placeholder.map"
    report, messages = read("links", case("iblinkinfo.txt"), "--node-name-map", names)
    assert report["links"][0]["ends"][0]["name"] == "rack1-edge" and f"{names}:2: " in messages
    (tmp_path / "useless").write_text("# names\nTODO\n")
    result = run("ibfabricerr", "--from-file", CASES / "iblinkinfo.txt", "--node-name-map", tmp_path / "useless",
                 exit=2)
    assert "useless:2: " in result.stderr


@pytest.mark.parametrize("name, count, exit", [
    ("treydock-infiniband_exporter/test.out", 4, 4), ("treydock-infiniband_exporter/test2.out", 2, 4),
    ("Mellanox-ufm_sdk_3.0/selene.storage.txt", 3286, 0)])
def test_public_samples_open(name, count, exit):
    assert len(run_json("ibfabricerr", "links", "--from-file", sample(name), exit=exit)["links"]) == count


@pytest.mark.parametrize("program", PROGRAMS)
def test_real_programs_give_the_live_cables(outputs, program):
    report, messages = read("links", outputs[program])
    assert cables(report) == cables(outputs["live"]) and messages == "" and not report["host"]
    swept = ports(read("sweep", outputs[program])[0])
    assert (swept["leaf000", 8]["state"], swept["leaf000", 8]["type"]) == ("down", "switch")
    assert swept["twin mlx5_0", 2]["type"] == "ca"


@pytest.mark.parametrize("expected", [*LAYOUTS, "iblinkinfo --switches-only"])
def test_any_layout_is_the_expected_cabling_of_any_other(outputs, tmp_path, expected):
    (tmp_path / "expected").write_text(outputs[expected])
    for layout in [*LAYOUTS, "iblinkinfo --switches-only"]:
        report, _ = read("check", outputs[layout], "--expect", tmp_path / "expected", exit=(0, 1, 4))
        assert {finding["kind"] for finding in report["findings"]} <= {"degraded"}


def test_live_faults_are_found_against_each_layout(tmp_path):
    with Fabric(tmp_path, small_tree()) as fabric:
        for number, layout in enumerate(LAYOUTS):
            (tmp_path / str(number)).write_text(fabric.run(*layout.split()).stdout)
        fabric.console('Unlink "leaf001"[2]', 'Error "node00009"[1] 100')
        for number in range(len(LAYOUTS)):
            assert sorted(findings(fabric.json("ibfabricerr", "--expect", number, exit=1))) == [
                ("missing", ("leaf001", 2), ("node00005 mlx5_0", 1)),
                ("unreachable", ("leaf002", 2), ("node00009 mlx5_0", 1))]
        for layout in LAYOUTS:
            text = subprocess.run(layout.split(), executable=f"/usr/sbin/{layout.split()[0]}", env=fabric.env(),
                                  cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
            report, messages = read("sweep", text, exit=4)
            assert [kind for kind, *_ in problems(report)] == ["silent_neighbor"] and "skipped" not in messages
            assert ports(report)["leaf002", 2]["state"] != "down"


def test_switches_alone_still_name_their_hosts(outputs):
    report, _ = read("links", outputs["iblinkinfo --switches-only"], exit=4)
    assert cables(report) == cables(outputs["live"])


def test_ports_without_lids_are_not_duplicates(tmp_path):
    unmanaged = outputs_on(tmp_path, small_tree(), LAYOUTS, subnet_manager=False)
    for layout in LAYOUTS:
        assert cables(read("links", unmanaged[layout], exit=4)[0]) == cables(unmanaged["live"])
        report, _ = read("check", unmanaged[layout], exit=1)
        assert {finding["kind"] for finding in report["findings"]} == {"config"}
        assert "more than once" not in json.dumps(report)


def test_a_format_without_lids_has_no_finding():
    bare = "".join(line.split("#")[0] + "\n" for line in case("no-lid.txt").splitlines())
    assert read("check", bare)[0]["findings"] == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_name_is_read_as_it_is(outputs, layout):
    for first, second in zip(ODD_NAMES, ODD_NAMES[1:] + ODD_NAMES[:1]):
        def renamed(text):
            return text.replace("leaf001", first).replace("node00004 mlx5_0", second)

        expected = sorted((sorted((renamed(name), *rest) for name, *rest in ends), *rate)
                          for ends, *rate in cables(outputs["live"]))
        assert cables(read("links", renamed(outputs[layout]))[0]) == expected


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


TERMINALS = {
    "colours": each_line(lambda line: "\x1b[0m" + line.replace("0x", "\x1b[01;31m\x1b[K0x\x1b[m") + "\x1b(B"),
    "title": lambda text: "\x1b]0;root@admin1:~\a\x1b[?2004l" + text,
    "pager": each_line(lambda line: "--More--" + "\b \b" * 8 + line),
    "tabs as spaces": lambda text: text.expandtabs(),
    "tabs lost": lambda text: text.replace("\t", ""),
    "web page": lambda text: text.expandtabs().replace("  ", "\u00a0 "),
    "time stamps": each_line("[2026-01-05 09:00:00.123] {}".format),
    "clush": each_line("admin-1.site: {}".format),
    "doubled CR": lambda text: text.replace("\n", "\r\r\n"),
}


@pytest.mark.parametrize("terminal", TERMINALS)
def test_terminals_change_nothing(outputs, terminal):
    for layout in LAYOUTS:
        report, messages = read("links", TERMINALS[terminal](outputs[layout]))
        assert cables(report) == cables(outputs["live"]) and messages == ""
        assert (report["host"] or None) == ("admin-1.site" if terminal == "clush" else None)
    report, _ = read("check", TERMINALS[terminal](case("terminal-errors.txt")), exit=1)
    assert findings(report) == [("physical", ("edge-a", 2))]


FOREIGN = ["[root@admin1 ~]# ibstat -y 0x5ec2e7", "CA 'mlx5_0'", "CA type: MT4129", "Port GUID: 0x0200000000000001",
           "[1] 4242", "[1]+  Done", "Cable check, rack 7", "12 packages can be updated.", "Switch off the lights",
           'Switch\t: 0x02000000000000a0 ports 8 "edge-a" base port 0 lid 100 lmc 0', "admin1 (config) # "]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_foreign_lines_are_counted_and_not_quoted(outputs, layout):
    lines = outputs[layout].splitlines()
    report, messages = read("links", "\n".join(["", *FOREIGN, *lines[:12], *FOREIGN, *lines[12:], *FOREIGN]))
    assert cables(report) == cables(outputs["live"])
    assert f"skipped {3 * len(FOREIGN)} lines" in messages and "line 2\n" in messages and "5ec2e7" not in messages


def test_a_second_program_in_the_file_is_named():
    _, messages = read("links", case("iblinkinfo.txt") + case("old-counter-names.txt"), exit=4)
    assert ":6: the output of ibqueryerrors was not read" in messages


def test_several_hosts_are_refused():
    text = case("iblinkinfo.txt")
    for form in (lambda host: each_line(f"{host}: {{}}".format)(text),
                 lambda host: f"{'-' * 15}\n{host}\n{'-' * 15}\n{text}"):
        assert "several hosts, 'one' and 'two'" in refusal_of(form("one") + form("two"))
        assert len(read("links", form("one") + "two: bash: iblinkinfo: command not found\n")[0]["links"]) == 1


@pytest.mark.parametrize("name, line", [
    ("mixed-models.txt", '[2] "H-02000'), ("mixed-models.txt", '[x] "H-0200000000000002"[1]'),
    ("mixed-models.txt", 'Switch 8 "S-xyz"'), ("ibnetdiscover-p.txt", "SW 100 3 0x02000000000000a0 4x HDR - CA 1"),
    ("ibnetdiscover-p.txt", "CA 7"), ("iblinkinfo.txt", "100 3[  ] ==( 4X 53.125 Gbps Act"),
    ("iblinkinfo.txt", "Switch: 0x02000"), ("iblinkinfo.txt", '0x0200000000000002 "wren2'),
    ("old-counter-names.txt", "GUID 0x02000000000000a0 port 3: [XmtWait == ]"),
    ("old-counter-names.txt", "[XmtWait == 3]")])
def test_broken_data_is_an_error(name, line):
    assert f"standard input:{len(case(name).splitlines()) + 1}: " in refusal_of(f"{case(name)}{line}\n")


def test_a_failed_run_is_named():
    assert ":2: ibnetdiscover had failed" in refusal_of("$ ibnetdiscover\nibnetdiscover: iberror: failed: discover\n")


@pytest.mark.parametrize("topology", [mixed_fabric, one_switch])
def test_a_cut_topology_never_passes_as_whole(tmp_path, topology):
    whole, rng = outputs_on(tmp_path, topology(), LAYOUTS), random.Random(12)
    for layout in LAYOUTS:
        text = whole[layout]
        down = {key for key, row in ports(read("sweep", text)[0]).items() if row["state"] == "down"}
        line_ends = [at + 1 for at, character in enumerate(text) if character == "\n"]
        for cut in line_ends + rng.sample(range(1, len(text)), 40):
            result = run("ibfabricerr", "sweep", "--json", "--from-file", "-", input=text[:cut], exit=(0, 2, 4))
            if result.returncode == 2:
                assert cut not in line_ends[12:]
                continue
            report = json.loads(result.stdout)
            assert {key for key, row in ports(report).items() if row["state"] == "down"} <= down
            if sum(row["peer"] is not None for row in report["ports"]) < 2 * len(whole["live"]["links"]):
                assert not report["complete"] and not report["whole_fabric"], text[:cut]


def test_a_topology_keeps_what_it_knows():
    text = case("mixed-models.txt").replace("lid 2 lmc 0", "lid 8 lmc 2").replace('"S-02000000000000a0"[1]',
                                                                                  '"S-02000000000000a0"[1](1/1/1)')
    text = text.replace('[2]\t"H', '[2](17)\t"H').replace('[3]\t"H', '[3][ext 9]\t"H')
    text = text.replace("[1](0200000000000001) \t\"S", "[1](B94D0F1/1/1)(0200000000000001) \t\"S")
    report = run_json("ibfabricerr", "sweep", "--from-file", "-", input=text, env={"TZ": "CET-1"})
    rows = ports(report)
    assert report["time"] == "2026-01-05T08:00:00.000Z"
    assert [(rows["edge-a", port]["label"], rows["edge-a", port]["port_guid"]) for port in (1, 2, 3, 4)] == [
        ("1/1/1", None), ("17", None), ("ext9", None), (None, None)]
    assert (rows["wren1 mlx5_0", 1]["label"], rows["wren1 mlx5_0", 1]["port_guid"]) == (
        "B94D0F1/1/1", "0x0200000000000001")
    host = rows["wren2 mlx5_0", 1]
    assert (host["vendor_id"], host["device_id"], host["lid"], host["lmc"]) == (0x2c9, 0x101b, 8, 2)


def test_a_time_without_a_zone_gives_no_rate_and_no_refusal(tmp_path):
    early, late, state = tmp_path / "early", tmp_path / "late", tmp_path / "state"
    early.write_text(case("mixed-models.txt"))
    late.write_text(case("mixed-models.txt").replace("2026", "2099"))
    for now, before in ((early, late), (late, early)):
        assert run_json("ibfabricerr", "--from-file", now, "--since", before)["seconds"] is None
    for file in (late, early, late):
        run("ibfabricerr", "--from-file", file, "--state", state)
    assert "2099" not in state.read_text()


def test_older_iblinkinfo():
    report, _ = read("links", """\
Switch 0x02000000000000a0 edge-a (LT: 18):
      100    1[ 7]  ==( 4X 5.0 Gbps Active/LinkUp) (HOQ:16 VL_Stall:7)==>     101    2[  ] "edge-b" (  )
      100    2[  ]  ==( 4X 2.5 Gbps   Down/Polling)==>             [  ] "" (  )
Switch 0x02000000000000b0 edge-b:
      101    1[  ] ==( 1X 10.0 Gbps (FDR10) Initialize/  LinkUp)==>       1    1[  ] "wren1" (Could be 4X )
      101    2[  ] ==( 4X 5.0 Gbps Active/  LinkUp)==>     100    1[ 7] "edge-a" ( )
""", exit=4)
    assert cables(report) == [([("edge-a", 1, 100), ("edge-b", 2, 101)], 4, "DDR"),
                              ([("edge-b", 1, 101), ("wren1", 1, 1)], 1, "FDR10")]


def test_iblinkinfo_tells_what_a_link_could_be():
    text = case("iblinkinfo.txt").replace("( 4X", "( 1X").replace('" ( )', '" (Could be 4X )')
    assert findings(read("check", text, exit=1)[0]) == [("degraded", ("edge-a", 1), ("wren1 mlx5_0", 1))]


def test_older_ibqueryerrors():
    report, messages = read("sweep", """\
Suppressing: RcvSwRelayErrors
Errors for 0x2000000000000a0 "edge-a"
   GUID 0x2000000000000a0 port 1: [SymbolErrors == 65535] [LinkRecovers == 2] [XmtBytes == 5] [RcvData == 6]
         Link info:    100    1[  ]  ==( 4X 5.0 Gbps)==>  0x0200000000000001    1[  ] "wren1"
   GUID 0x2000000000000a0 port 2: [XmtDiscards == 8] [PortNeighborMTUDiscards == 8]
         Link info:    100    2[  ]  ==( 4X 2.5 Gbps)==>     (Disconnected)
""", exit=4)
    first, second = ports(report)["edge-a", 1], ports(report)["edge-a", 2]
    assert first["counters"] == {"SymbolErrorCounter": 65535, "LinkErrorRecoveryCounter": 2, "PortXmitData": 5,
                                 "PortRcvData": 6}
    assert (first["saturated"], first["peer"]["name"], first["speed"]) == (["SymbolErrorCounter"], "wren1", "DDR")
    assert second["counters"] == {"PortXmitDiscards": 8, "PortNeighborMTUDiscards": 8} and "skipped" not in messages


def test_gzip_of_any_format(outputs, tmp_path):
    packed = tmp_path / "packed"
    for text in (*(outputs[layout] for layout in LAYOUTS), json.dumps(read("sweep", outputs["ibnetdiscover"])[0])):
        packed.write_bytes(gzip.compress(text.encode("utf-16")))
        assert cables(run_json("ibfabricerr", "links", "--from-file", packed)) == cables(outputs["live"])
    whole = packed.read_bytes()
    for damaged, cause in ((whole[:-3], "cut short"), (whole[:40], "cut short"), (whole[:-8] + bytes(8), "damaged")):
        packed.write_bytes(damaged)
        message = run("ibfabricerr", "links", "--from-file", packed, exit=2).stderr
        assert str(packed) in message and cause in message
