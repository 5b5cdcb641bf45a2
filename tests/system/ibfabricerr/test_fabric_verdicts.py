"""ibfabricerr check on fabrics with a past: faults are named, and the background is not."""

import datetime
import json
import subprocess
import time

import pytest
from support.aged import Years
from support.fabric import Fabric, Topology, fat_tree
from support.recorded import RecordedFabric
from support.saved import IBDIAGNET
from support.tools import BIN, background, run, run_json


def serious(report):
    return [finding for finding in report["findings"] if finding["severity"] != "info"]


def place(ends):
    return tuple(f'{end["name"].split()[0]}/{end.get("port")}' for end in ends)


def verdicts(report):
    return sorted((finding["rule"], *place(finding["ends"])) for finding in serious(report))


def save_baseline(fabric):
    fabric.run("ibfabricerr", "sweep", "--json", "--output", "baseline.json")
    return ["--since", "baseline.json"]


def check(fabric, *options, **how):
    return fabric.json("ibfabricerr", "check", *options, **{"exit": 1, **how})


def rail_tree(rails=8, hosts=12):
    """Host n has an adapter on port n + 1 of every leaf."""
    tree = Topology()
    for host in range(hosts):
        for rail in range(rails):
            tree.add("Ca", f"gpu{host:02}-{rail}", 1, f"gpu{host:02} mlx5_{rail}")
    for spine in range(2):
        tree.add("Switch", f"spine{spine}", rails)
    for rail in range(rails):
        tree.add("Switch", f"leaf{rail}", hosts + 2)
        for host in range(hosts):
            tree.cable(f"leaf{rail}", host + 1, f"gpu{host:02}-{rail}", 1)
        for spine in range(2):
            tree.cable(f"leaf{rail}", hosts + 1 + spine, f"spine{spine}", rail + 1)
    return tree


def assert_names_the_damaged_cables(ibfabricerr, *others):
    report = json.loads(ibfabricerr("--json"))
    assert sorted((finding["rule"], *finding["hosts"]) for finding in serious(report)) == [
        *(("bit_errors", host) for host in ("wren-12", "wren-17", "wren-21", "wren-4")),
        ("discards", "wren-21"), ("link_flap", "wren-21"), *others]
    rates = [each["value"] for finding in serious(report) for each in finding["measurements"]
             if each["name"] == "bit_error_rate"]
    assert len(rates) == 4 and rates == sorted(rates, reverse=True)
    text = ibfabricerr()
    assert "wren-6" in text and len(text.splitlines()) <= 60
    assert len(ibfabricerr("-v").splitlines()) > len(text.splitlines())
    assert ibfabricerr("--print-hosts") == "wren-[4,12,17,21]\n"


def test_recorded_cluster_from_its_file():
    command = ["ibfabricerr", "check", "--from-file", IBDIAGNET / "ibdiagnet2.db_csv"]
    assert_names_the_damaged_cables(lambda *options: run(*command, *options, exit=1).stdout, ("odd_firmware",))


def test_recorded_cluster_live(tmp_path):
    with RecordedFabric(tmp_path) as fabric:
        assert_names_the_damaged_cables(lambda *options: fabric.run("ibfabricerr", "check", *options, exit=1).stdout)


@pytest.mark.parametrize("has_baseline", [False, True])
def test_two_faults_stand_out_of_200_reboots(reference, has_baseline):
    with Years(reference) as years:
        years.age("leaf009")
    since = save_baseline(reference) if has_baseline else []
    assert serious(check(reference, exit=0)) == []
    with years:
        years.reboot(*years.hosts()[100:300])
        years.add("leaf007", 3, SymbolErrorCounter=60)
        years.flap("leaf030", 25)
    report = check(reference, *since)
    (damage,) = [finding for finding in report["findings"] if finding["rule"] == "bit_errors"]
    # As a total on a link that has carried so much, 60 errors are rare.
    assert (place(damage["ends"]), damage["severity"] != "info") == (("leaf007/3", "node00142/1"), has_baseline)
    assert [each for each in verdicts(report) if each[0] != "bit_errors"] == [
        ("discards", "leaf030/25", "spine004/31"), ("link_flap", "leaf030/25", "spine004/31")]
    (reboots,) = [finding for finding in report["findings"] if finding["rule"] == "host_reboot"]
    assert set(years.hosts()[200:300]) <= set(reboots["hosts"]) and len(reboots["members"]) >= 200
    text = reference.run("ibfabricerr", "check", *since, exit=1).stdout
    assert text.count("spine004 port 31") == text.count("leaf007 port 3") == 1 and len(text.splitlines()) <= 40


@pytest.mark.parametrize("has_baseline", [False, True])
def test_restart_of_a_switch_does_not_swallow_its_flapping_uplink(reference, has_baseline):
    with Years(reference) as years:
        years.carry_traffic()
    since = save_baseline(reference) if has_baseline else []
    with years:
        years.flap("leaf012", 23, 60)
        years.restart("leaf012")
    report = check(reference, *since)
    assert [each for each in verdicts(report) if each[0] == "link_flap"] == [("link_flap", "leaf012/23", "spine002/13")]
    (restart,) = [finding for finding in report["findings"] if finding["rule"] == "switch_restart"]
    assert "leaf012" in restart["evidence"] + str(restart["ends"]) and len(restart["members"]) == 39


def test_restart_is_told_from_a_flap_by_few_witnesses(tmp_path):
    with Fabric(tmp_path, fat_tree(leaves=4, spines=3, hosts_per_leaf=6)) as fabric:
        since = save_baseline(fabric)
        fabric.plant("spine000", 2, LinkDownedCounter=1)
        fabric.plant("spine001", 2, LinkDownedCounter=61)
        assert [each[0] for each in verdicts(check(fabric, *since))] == ["link_flap", "link_flap"]
        fabric.plant("spine002", 2, LinkDownedCounter=1)
        assert verdicts(check(fabric, *since)) == [("link_flap", "leaf001/8", "spine001/2"),
                                                   ("switch_restart", "leaf001/None")]
        (doubtful,) = serious(check(fabric, *since, "--nodes", "spine000"))
        assert "restarted" in doubtful["evidence"] and "replace" not in doubtful["advice"]


def test_host_whose_rails_come_up_one_by_one_is_still_booting(tmp_path):
    with Fabric(tmp_path, rail_tree(rails=4, hosts=6)) as fabric:
        options = ["--expect", save_baseline(fabric)[1], "--state", "state.json"]
        fabric.console(*(f'Unlink "gpu03-{rail}"' for rail in range(4)))
        assert [each["rule"] for each in serious(check(fabric, *options))] == ["host_down"]
        assert fabric.run("ibfabricerr", "--nodes", "gpu[02-03]", "--print-hosts", exit=1).stdout == "gpu03\n"
        fabric.console(*(f'ReLink "gpu03-{rail}"' for rail in range(2)))
        fabric.configure()
        assert [each["rule"] for each in serious(check(fabric, *options))] == ["host_down"]
        assert [each["rule"] for each in serious(check(fabric, *options))] == ["cable_down", "cable_down"]


def test_each_switch_that_lost_power_is_named(reference):
    since = save_baseline(reference)
    dead = ["leaf010", "leaf011", "leaf012", "spine010", "spine011", "spine012"]
    reference.console(*(f'Unlink "{name}"' for name in dead))
    reference.configure()
    (finding,) = serious(check(reference, *since))
    assert (finding["rule"], [end["name"] for end in finding["ends"]]) == ("switch_down", dead)
    text = reference.run("ibfabricerr", "check", *since, exit=1).stdout
    assert all(name in text for name in dead)
    assert finding["hosts"] == [f"node{host:05}" for host in range(200, 260)]


def assert_blames_no_switch(report):
    for finding in serious(report):
        assert finding["rule"] != "silent_switch" and "restart that" not in finding["advice"], finding


def test_hung_host_with_8_rails_is_not_taken_for_a_switch(tmp_path):
    with Fabric(tmp_path, rail_tree()) as fabric:
        since = save_baseline(fabric)
        fabric.console(*(f'Error "gpu05-{rail}"[1] 100' for rail in range(8)))
        unaided = check(fabric)
        assert_blames_no_switch(unaided)
        assert [len(finding["members"]) for finding in serious(unaided)] == [8]
        assert [(each["rule"], each["hosts"]) for each in serious(check(fabric, *since))] == [
            ("silent_node", ["gpu05"])]


def test_unrelated_hung_hosts_are_not_taken_for_a_switch(tmp_path):
    with Fabric(tmp_path, rail_tree()) as fabric:
        fabric.console(*(f'Error "gpu{rail + 2:02}-{rail}"[1] 100' for rail in range(5)))
        report = check(fabric)
        assert_blames_no_switch(report)
        assert verdicts(report) == [("silent_node", f"leaf{rail}/{rail + 3}") for rail in range(5)]


def test_cable_pulled_during_the_sweep(small):
    """The host is deaf first, so that the sweep has seen its link and is still waiting when the cable goes."""
    small.console('Error "node00005"[1] 100')
    command = [BIN / "ibfabricerr", "check", "--json", "-t", 1500]
    with background(*command, env=small.env(lag=True), cwd=small.directory, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE) as sweep:
        assert b"attached" in sweep.stderr.readline()
        time.sleep(1.5)
        small.console('Unlink "leaf001"[2]')
        report = json.load(sweep.stdout)
    assert verdicts(report) == [("link_lost_in_sweep", "leaf001/2")]


def test_lossy_management_path_blames_no_cable(tmp_path):
    with Fabric(tmp_path, fat_tree(leaves=8, spines=4, hosts_per_leaf=12)) as fabric:
        fabric.plant("leaf003", 2, SymbolErrorCounter=4812)
        lossy = fabric.env(lag=True, MADLAG_LOSS=20, MADLAG_SEED=3)
        fabric.run("ibfabricerr", "sweep", "--json", "--output", "lossy.json", "-t", 30, env=lossy, exit=(0, 4))
        saved = run_json("ibfabricerr", "check", "--from-file", tmp_path / "lossy.json", exit=1)
        for report in (saved, check(fabric, "-t", 30, env=lossy)):
            assert {finding["rule"] for finding in serious(report)} - {"bit_errors"} == {"lossy_management"}
        rare = fabric.env(lag=True, MADLAG_LOSS=1, MADLAG_SEED=3)
        assert verdicts(check(fabric, "-t", 100, env=rare)) == [("bit_errors", "leaf003/2", "node00037/1")]


def test_acknowledged_faults_stay_quiet_until_they_expire(small):
    small.plant("leaf001", 2, SymbolErrorCounter=500)
    small.plant("leaf002", 5, SymbolErrorCounter=500)
    soon = datetime.date.today() + datetime.timedelta(days=2)
    known = small.directory / "known"
    known.write_text(f"node[00004-00006]  {soon}  ticket 4411, cable ordered\nleaf002/5 2020-01-05T18:00 old\n"
                     f"node00011 {soon} fixed since\n")
    report = check(small, "--acknowledged", known)
    assert verdicts(report) == [("bit_errors", "leaf002/5", "spine000/3")]
    assert [(each["hosts"], each["acknowledged"]) for each in report["findings"] if each["acknowledged"]] == [
        (["node00005"], "ticket 4411, cable ordered")]
    result = small.run("ibfabricerr", "check", "--acknowledged", known, exit=1)
    assert "known:2" in result.stdout + result.stderr and "known:3" in result.stdout + result.stderr

    known.write_text(f"node00005 {soon} cable ordered\nleaf002/5 {soon}T18:00 the same\n")
    assert small.run("ibfabricerr", "check", "--acknowledged", known, "--print-hosts").stdout.strip() == ""
    for expiry in ("next week", "2199-02-31 no such day"):
        known.write_text(f"\nnode00005 {expiry}\n")
        assert "known:2:" in small.run("ibfabricerr", "check", "--acknowledged", known, exit=2).stderr


def test_acknowledged_hosts_and_switches_may_be_gone(small):
    since = save_baseline(small)
    small.console('Unlink "node00002"', 'Unlink "node00003"', 'Unlink "leaf002"')
    known = small.directory / "known"
    known.write_text("node00002 2199-01-01 repair\nnode[00008-00011] 2199-01-01 not their switch\n")
    assert [(each["rule"], each["ends"][-1]["name"]) for each in serious(check(small, *since, "--acknowledged", known))
            ] == [("switch_down", "leaf002"), ("host_down", "node00003 mlx5_0")]
    known.write_text("node0000[2-3],leaf002 2199-01-01 rack power work\n")
    assert serious(check(small, *since, "--acknowledged", known, exit=0)) == []


def test_every_rule_is_explained():
    rules = run_json("ibfabricerr", "explain")["rules"]
    assert len(rules) > 30 and all(rule["fires"] and rule["matters"] and rule["advice"] for rule in rules)
    flap = next(rule for rule in rules if rule["rule"] == "link_flap")
    assert flap["advice"] in " ".join(run("ibfabricerr", "explain", "link_flap").stdout.split())
    assert "link_flop" in run("ibfabricerr", "explain", "link_flop", exit=2).stderr
