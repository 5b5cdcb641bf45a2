"""What check says when OpenSM dies, hangs, hands over or has a rival."""

import signal
import threading
from datetime import datetime, timedelta, timezone

import pytest
from support.aged import Years
from support.fabric import Fabric, small_tree
from support.timer import with_clock
from support.tools import run_json, wait_for

QUICK_POLLS = "sminfo_polling_timeout 500\npolling_retry_number 2\n"


@pytest.fixture
def aged(small):
    with Years(small) as years:
        years.age("leaf001")
    return small


def check(fabric, *options, exit=1):
    report = fabric.json("ibfabricerr", "check", *options, exit=exit)
    return report, [finding for finding in report["findings"] if finding["severity"] != "info"]


def managers(report):
    return [(each["name"].split()[0], each["state"], each["priority"]) for each in report["subnet_managers"]]


def start_standby(fabric, *flags, until="Entering STANDBY"):
    return fabric.start_manager("second", until, *flags, host="node00004 mlx5_0", settings=QUICK_POLLS)


@pytest.mark.parametrize("source", [[], ["--discovery", "libibnetdisc"], ["--load-cache", "cache"]])
def test_a_master_with_or_without_a_standby_is_no_finding(aged, source):
    report, findings = check(aged, exit=0)
    assert managers(report) == [("node00000", "master", 0)]
    assert not any(finding["kind"] == "subnet_manager" for finding in report["findings"])
    start_standby(aged)
    aged.run("ibnetdiscover", "--cache", "cache")
    report, findings = check(aged, *source, exit=0)
    assert managers(report) == [("node00000", "master", 0), ("node00004", "standby", 0)]
    assert report["subnet_managers"][1]["lid"] == aged.lids()["node00004"]
    assert aged.json("ibfabricerr", "sweep", *source)["subnet_managers"] == report["subnet_managers"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_dead_manager_takes_the_waiting_links_as_members(aged, ending):
    aged.run("ibnetdiscover", "--cache", "cache")
    aged.manager.send_signal(ending)
    aged.manager.wait()
    for source in ([], ["--load-cache", "cache"], ["--nodes", "node00009"]):
        report, (finding,) = check(aged, *source)
        assert (finding["rule"], finding["severity"], report["subnet_managers"]) == ("no_manager", "critical", [])
    assert aged.run("ibfabricerr", "check", "--print-hosts", exit=1).stdout == ""

    aged.console(*(f'{verb} "{host}"[1]' for host in ("node00005", "node00010") for verb in ("Unlink", "ReLink")))
    _, (finding,) = check(aged)
    assert finding["rule"] == "no_manager" and finding["hosts"] == ["node00005", "node00010"]


def test_a_manager_that_is_only_out_of_reach_is_not_called_dead(tmp_path):
    with Fabric(tmp_path, small_tree(), subnet_manager=False) as fabric:
        start_standby(fabric, until="SUBNET UP")
        fabric.console('Error "node00004"[1] 100')
        _, findings = check(fabric)
        (finding,) = [each for each in findings if each["kind"] == "subnet_manager"]
        assert finding["severity"] == "warning" and "cannot be reached" in finding["evidence"]


def test_no_manager_has_ever_run(tmp_path):
    with Fabric(tmp_path, small_tree(), subnet_manager=False) as fabric:
        report, (finding,) = check(fabric)
        assert finding["rule"] == "no_manager" and len(finding["members"]) == 18 and not report["complete"]


def test_a_stopped_manager_is_silent_and_a_saved_sweep_says_so_too(aged):
    aged.manager.send_signal(signal.SIGSTOP)
    (aged.directory / "known").write_text("node00000 2199-01-01 cable ordered\n")
    report, (finding,) = check(aged, "-t", 50, "--acknowledged", "known", "--state", "state")
    assert (finding["rule"], finding["severity"]) == ("silent_manager", "warning") and "busy" in finding["evidence"]
    assert check(aged, "-t", 50, "--state", "state")[1][0]["severity"] == "critical"
    assert managers(report) == [("node00000", None, None)] and report["complete"]
    aged.run("ibfabricerr", "sweep", "-t", 50, "--json", "--output", "saved.json")
    saved = run_json("ibfabricerr", "check", "--from-file", aged.directory / "saved.json", exit=1)
    assert saved["findings"][0].items() <= finding.items()


def test_a_manager_that_is_busy_for_two_seconds_is_no_finding(aged):
    aged.manager.send_signal(signal.SIGSTOP)
    waking = threading.Timer(2, aged.manager.send_signal, [signal.SIGCONT])
    waking.start()
    report = aged.json("ibfabricerr", "check")
    waking.join()
    assert managers(report)[0][1] == "master"


def test_a_stopped_standby_is_only_a_warning(aged):
    start_standby(aged).send_signal(signal.SIGSTOP)
    _, (finding,) = check(aged)
    assert (finding["rule"], finding["severity"], finding["hosts"]) == ("silent_manager", "warning", ["node00004"])


def test_a_standby_takes_over(aged):
    start_standby(aged)
    aged.run("ibfabricerr", "sweep", "--json", "--output", "before.json")
    check(aged, "--state", "state", exit=0)
    aged.manager.kill()
    wait_for(lambda: "SUBNET UP" in (aged.directory / "second/second.log").read_text(), "the standby")

    report, _ = check(aged, exit=0)
    assert managers(report) == [("node00004", "master", 0)]
    for baseline in (["--since", "before.json"], ["--state", "state"]):
        _, (finding,) = check(aged, *baseline)
        assert (finding["rule"], finding["hosts"]) == ("manager_failover", ["node00004"])
        assert "It was on node00000" in finding["evidence"]
    for minutes, exit in ((14, 1), (17, 0)):
        later = (datetime.now(timezone.utc) + timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M")
        aged.run("ibfabricerr", "--state", "state", env=with_clock(aged.env(), later), exit=exit)


def test_two_masters_and_no_key_is_shown(aged):
    start_standby(aged, "--smkey", "0x5ec2e7ab1e", until="SUBNET UP")
    report, (finding,) = check(aged)
    assert (finding["rule"], finding["severity"]) == ("two_masters", "critical")
    assert sorted(end["name"].split()[0] for end in finding["ends"]) == ["node00000", "node00004"]
    for command in (["check", "-v"], ["check", "--json", "--state", "state"], ["sweep", "--json"]):
        result, sent = aged.audit("ibfabricerr", *command, exit=(0, 1))
        assert sent["sets"] == 0
        text = result.stdout + result.stderr + "".join(path.read_text() for path in aged.directory.glob("state"))
        assert "5ec2e7ab1e" not in text.lower() and str(0x5ec2e7ab1e) not in text
