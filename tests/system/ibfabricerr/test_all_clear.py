"""Exit 0 means that something was judged and found good, and old or small totals raise no alarm."""

import json
import shutil

import pytest
from support.invented import DAY, Cluster
from support.saved import read
from support.tools import ROOT, run, run_json

CASES = ROOT / "tests/cases/fabric"
SUMMARY = """## Summary: 9 nodes checked, {0} bad nodes found
##          16 ports checked, {0} ports have errors beyond threshold
## Thresholds:
## Suppressed:
"""


def check(name, *options, exit):
    return run("ibfabricerr", "check", "--from-file", CASES / name, *options, exit=exit)


def findings_in(name, exit):
    return json.loads(check(name, "--json", exit=exit).stdout)["findings"]


def outline(findings):
    return [(f["severity"], f["rule"], *((end["name"], end["port"]) for end in f["ends"][:1])) for f in findings]


@pytest.mark.parametrize("name, kind, instead", [("counters.pm", "ibdiagnet (.pm)", ".db_csv"),
                                                 ("ibcheckerrors.txt", "ibcheckerrors", "ibqueryerrors -r")])
def test_a_file_that_only_looks_like_another_is_named(name, kind, instead):
    result = check(name, exit=2)
    assert result.stdout == "" and f"output of {kind}" in result.stderr and instead in result.stderr


def test_headings_alone_do_not_make_a_file_of_modules():
    text = "Port=1 Lid=0x0001 GUID=0x00aa000000000100 Port Name=leaf1/U1/P1\nsome_counter=0x21\n"
    assert "lists no module" in run("ibfabricerr", "check", "--from-file", "-", input=text, exit=2).stderr


@pytest.mark.parametrize("options", [[], ["--json"], ["--print-hosts"], ["--format", "prometheus"]])
def test_an_adapter_without_a_link_is_no_all_clear(options):
    result = check("lone-adapter.txt", *options, exit=4)
    assert "has no link, so no fabric was seen" in result.stderr and "No findings" not in result.stdout


def test_a_summary_counts_only_if_its_rows_are_there():
    assert "counts 3 ports with errors, and the text lists 0" in read("check", SUMMARY.format(3), exit=4)[1]
    clean = run("ibfabricerr", "check", "--from-file", "-", input=SUMMARY.format(0))
    assert "found no errors on 16 ports" in " ".join(clean.stdout.split())
    for nothing in ("## Summary: 9 nodes checked, 0 bad nodes found\n", '{"schema": 1, "ports": []}'):
        assert "nothing was checked" in read("check", nothing, exit=4)[1]


def test_a_folder_whose_counters_cannot_be_read_is_incomplete(tmp_path):
    shutil.copy(CASES / "service-hosts-on-spine.txt", tmp_path / "run.ibnetdiscover")
    run("ibfabricerr", "check", "--from-file", tmp_path)
    shutil.copy(CASES / "counters.pm", tmp_path / "run.pm")
    assert "only in" in run("ibfabricerr", "check", "--from-file", tmp_path, exit=4).stderr


def test_the_closing_line_says_what_the_fabric_was_compared_with():
    same = CASES / "service-hosts-on-spine.txt"
    for options, key, words in (([], "itself", "only with itself"), (["--since", same], "baseline", "the baseline"),
                                (["--expect", same], "saved", same.name)):
        assert json.loads(check(same, "--json", *options, exit=0).stdout)["compared_with"] == key
        assert words in " ".join(check(same, *options, exit=0).stdout.split()).split("was compared")[1]


@pytest.mark.parametrize("name, expected", [
    ("errors-during-run.db_csv", [("warning", "bit_errors", ("leaf1", 1)), ("warning", "link_flap", ("leaf1", 2))]),
    ("ber-folder", [("critical", "high_ber", ("leaf1", 1))]),
    ("ber-folder/ibdiagnet2.net_dump_ext", [("critical", "high_ber", ("leaf1", 1))]),
    ("switch-no-lid.txt", [("warning", "no_lid", ("spine1", None))]),
    ("uplinks-no-numbers.txt", [("warning", "uplinks", ("leaf3", None)), ("info", "uplinks")]),
    ("sharp-node-as-peer.txt", [("info", "link_degraded")]),
    ("restart-guess.txt", [("info", "link_down_unknown", ("leaf1", 10))]),
    ("tiny-totals.txt", [("info", "bit_errors", ("host1 mlx5_0", 1)), ("info", "discards", ("leaf1", 4))]),
    ("mail-quoted.txt", [("info", "bit_errors", ("host1 mlx5_0", 1)), ("info", "discards", ("leaf1", 4))]),
])
def test_a_case_and_its_snapshot(name, expected):
    exit = int(expected[0][0] != "info")
    assert outline(findings_in(name, exit)) == expected
    snapshot = run("ibfabricerr", "sweep", "--json", "--from-file", CASES / name, exit=(0, 4)).stdout
    assert outline(read("check", snapshot, exit=exit)[0]["findings"]) == expected


def test_uplinks_are_told_with_their_numbers():
    assert "3 of 4 on leaf[1-2,4]" in findings_in("uplinks-no-numbers.txt", 1)[1]["evidence"]


def test_a_lost_rail_suggests_a_switch():
    (finding,) = findings_in("lost-rail.txt", 1)
    assert (finding["severity"], finding["rule"]) == ("warning", "missing_rail")
    assert "gpu[10-13] lack mlx5_2" in finding["evidence"] and "switch is probably missing" in finding["evidence"]
    assert check("lost-rail.txt", "--print-hosts", exit=1).stdout == "gpu[10-13]\n"


@pytest.mark.parametrize("options", [[], ["-v"], ["--json"], ["--format", "csv"], ["--format", "prometheus"]])
def test_a_guid_that_the_file_lacks_is_not_made_up(options):
    output = check("placeholder-guid.txt", *options, exit=1).stdout
    assert "ffffffff" not in output and ("LID 9" in output or "Quantum Mellanox Technologies" in output)


def test_service_hosts_leave_a_spine_in_its_tier():
    report = run_json("ibfabricerr", "topology", "--from-file", CASES / "service-hosts-on-spine.txt")
    assert {(row["name"][:3], row["tier"]) for row in report["switches"]} == {("lea", 1), ("mid", 2), ("cor", 3)}


def test_a_broken_file_of_rates_costs_only_the_rates(tmp_path):
    shutil.copytree(CASES / "ber-folder", tmp_path, dirs_exist_ok=True)
    rates = tmp_path / "ibdiagnet2.net_dump_ext"
    whole = rates.read_text()
    for text, cause in ((whole.replace("3e-08", "high"), "dump_ext:6: the Effective BER cannot be"),
                        (whole[:whole.index("3e-08")], "cut short")):
        rates.write_text(text)
        result = run("ibfabricerr", "check", "--from-file", tmp_path, exit=4)
        assert cause in result.stderr and "Checked 2 cables" in result.stdout


def test_rates_and_managers_from_a_db_csv():
    cluster = Cluster()
    guids = [hex(cluster.nodes[name]["guid"]) for name in ("gpu00 mlx5_0", "gpu01 mlx5_0")]
    cluster.more["PHY_DB16"] = ["NodeGuid,PortNum," + ",".join(f"field{n}" for n in range(12, 18)),
                                f"{guids[0]},1,2,5,7,10,15,255", f"{guids[1]},1,2,8,4,12,15,255"]
    assert cluster.serious() == [("high_ber", ["gpu00"])]
    row = json.loads(cluster.run("phy", "--json", "--nodes", "gpu00 mlx5_0").stdout)["ports"][0]
    assert (row["effective_ber"], row["effective_errors"], row["seconds_counted"]) == (7e-10, None, None)
    del cluster.more["PHY_DB16"]
    for states, rules in (((3, 2), []), ((3, 3), ["two_masters"]), ((2, 2), ["no_manager"]), ((), [])):
        cluster.more["SM_INFO"] = ["NodeGUID,PortNumber,Sm_Key,SmState,Priority",
                                   *(f"{guid},1,0x5ec2e7,{state},5" for guid, state in zip(guids, states))]
        assert [rule for rule, _ in cluster.serious()] == rules
        assert "5ec2e7" not in cluster.run("sweep", "--json").stdout


@pytest.mark.parametrize("counter, total, days, severity", [
    ("PortXmitDiscards", 1, 0.01, "info"), ("PortXmitDiscards", 10 ** 4, 6, "warning"),
    ("SymbolErrorCounter", 141, 6, "info"), ("PortRcvErrors", 141, 6, "info"), ("PortRcvErrors", 141, 0.1, "warning"),
    ("SymbolErrorCounter", 5000, 300, "warning"), ("SymbolErrorCounter", 50_000, 300, "critical"),
])
def test_a_total_is_graded_by_its_size_and_age(counter, total, days, severity):
    cluster = Cluster()
    cluster.nodes["gpu01 mlx5_0"]["uptime"] = int(days * DAY)
    cluster.count(("gpu01 mlx5_0", 1), **{counter: total})
    assert [f["severity"] for f in cluster.findings()] == [severity]


def test_old_link_downs_do_not_excuse_new_drops():
    cluster = Cluster()
    port = cluster.cables["gpu01 mlx5_0", 1]
    cluster.count(port, LinkDownedCounter=3, PortXmitDiscards=300)
    assert cluster.serious() == []
    cluster.rises[port] = {"PortXmitDiscards": 20}
    assert cluster.serious() == [("discards", ["gpu01"])]
    cluster.rises[port]["LinkDownedCounter"] = 1
    assert cluster.serious() == []


def test_link_downs_from_before_the_far_switch_started_are_no_flaps():
    cluster = Cluster()
    uplink = cluster.cables["spine0", 1]
    cluster.count(uplink, LinkDownedCounter=15)
    assert cluster.serious() == [("link_flap", [])]
    cluster.nodes["spine0"]["uptime"] = 16 * DAY
    assert cluster.serious() == []
    cluster.count(("spine0", 1), LinkDownedCounter=4)
    assert cluster.serious() == [("link_flap", [])]


def test_a_rate_from_a_stuck_counter_is_a_lower_bound():
    cluster = Cluster()
    for total, words in ((65_535, "bit error rate at least"), (65_000, "bit error rate about")):
        cluster.count(("gpu01 mlx5_0", 1), SymbolErrorCounter=total)
        assert words in cluster.findings()[0]["evidence"]


@pytest.mark.parametrize("old, new, said", [
    ("Suppressed:", "Suppressed: PortXmitWait SymbolErrorCounter", "told to pass over SymbolErrorCounter"),
    ("Thresholds:", "Thresholds: [LinkDownedCounter = 10][PortRcvErrors = 65535]", "told to pass over PortRcvErrors"),
    ("## Summary", 'Errors for 0x200 "leaf1"\n GUID 0x200 port ALL: [PortRcvErrors == 41000]\n## Summary',
     "counts PortRcvErrors for all ports"),
])
def test_errors_that_ibqueryerrors_left_out_make_it_partial(old, new, said):
    assert said in read("check", SUMMARY.format(0).replace(old, new), exit=4)[1]


def test_what_says_nothing_of_cables_may_be_suppressed():
    assert read("check", SUMMARY.format(0).replace("Suppressed:", "Suppressed: PortXmitWait"), exit=0)[1] == ""
