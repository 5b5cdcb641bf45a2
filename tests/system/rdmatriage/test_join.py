"""Logs beside a history that was recorded from ibsim, snapshots, a probe's result, and real Slurm."""

import json
import os
import shutil
import time

import pytest
from support.fabric import Fabric, small_tree
from support.fleet import Host
from support.frozen import FROZEN
from support.logs import story, timeout, triage, verdict
from support.slurm import slurm
from support.timer import UnitTimer, minute_of
from support.tools import BIN, run, run_json, wait_for

JOB = ["--nodes", "node[00000-00007]"]
UPLINK = [("leaf001", 5), ("spine000", 2)]


def ends(finding):
    return sorted((end["name"].split()[0], end["port"]) for end in finding["ends"])


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """An uplink of the job flaps at 02:05, one that it cannot use at 03:05, and a host's link goes down at 04:05."""
    with Fabric(tmp_path_factory.mktemp("night"), small_tree()) as fabric:
        timer = UnitTimer(fabric)
        for clock, action in [
            ("02:05", lambda: fabric.plant("leaf001", 5, LinkDownedCounter=3, SymbolErrorCounter=9000)),
            ("03:05", lambda: fabric.plant("leaf002", 6, LinkDownedCounter=3, SymbolErrorCounter=9000)),
            ("04:05", lambda: fabric.console('Unlink "node00002"[1]')),
        ]:
            for minute in range(minute_of(clock) - 4, minute_of(clock) + 4):
                if minute == minute_of(clock) + 1:
                    action()
                timer.tick(minute, "--routes")
                timer.lids = getattr(timer, "lids", None) or fabric.lids()
        yield timer


def lost_by_two(peer, clock):
    return "".join(timeout(f"node0000{host}", peer, time=f"2026-01-05 {clock}:42") for host in (0, 1))


def test_a_bad_uplink_clears_the_silent_host_and_names_the_port_to_disable(night):
    log = lost_by_two("node00005", "02:05")
    assert verdict(log) == ("network", ["node00005"])
    report = triage(log, env={"RDMAKIT_HISTORY": str(night.history)})
    first = report["findings"][0]
    assert (report["cause"], report["drain"], ends(first), first["since"][11:16]) == ("network", [], UPLINK, "02:06")
    assert f"ibportstate {night.lids['leaf001']} 5 disable" in first["advice"] and "node00000" in first["witnesses"]


@pytest.mark.parametrize("zone, clock", [("JST-9", "02:05"), ("JST-9", "11:05"), ("UTC", "02:04"), ("UTC", "02:07")])
def test_another_zone_or_a_skewed_clock_finds_it_too(night, zone, clock):
    first = triage(lost_by_two("node00005", clock), "--history", night.history, zone=zone)["findings"][0]
    assert ends(first) == UPLINK and "failed between" in first["evidence"]


def test_a_fault_off_the_failed_path_or_at_another_time_is_not_the_cause(night):
    for log, drain in [
        (lost_by_two("node00003", "02:05"), "node00003"),
        (lost_by_two("node00005", "03:05"), "node00005"),
    ]:
        report = triage(log, "--history", night.history, *JOB)
        assert (report["findings"][0]["rule"], report["drain"]) == ("silent_host", [drain])


def test_a_host_that_the_history_lacks_makes_the_answer_partial(night):
    quiet = ["--history", night.history, "--since", "2026-01-05 02:01", "--until", "2026-01-05 02:02"]
    assert run_json("rdmatriage", *quiet, *JOB, env={"TZ": "UTC"}, exit=(0, 1))["complete"]
    report = run_json("rdmatriage", *quiet, "--nodes", "node[00000-00007],oak9", env={"TZ": "UTC"}, exit=(1, 4))
    assert [problem["error"].partition("lacks ")[2] for problem in report["problems"]] == [
        "some of the job's hosts: oak9"]


def test_a_history_that_began_after_the_failure_makes_the_answer_partial(night):
    report = triage(lost_by_two("node00003", "02:00"), "--history", night.history, *JOB)
    assert "has sweeps only from" in report["problems"][0]["error"]


def test_no_cable_is_named_from_the_witnesses_adapter(night):
    first = triage(lost_by_two("node00003", "02:05"), "--history", night.history, *JOB)["findings"][0]
    assert first["rule"] == "silent_host" and [end["device"] for end in first["ends"]] == [None]


def test_a_crash_beside_a_fault_is_still_the_jobs(night):
    log = "srun: error: node00005: task 5: Segmentation fault\n" + lost_by_two("node00005", "02:05")
    assert verdict(log, "--history", night.history) == ("job", [])


def test_a_lid_in_a_log_becomes_a_cable(night):
    log = (
        "[1767585942.100000] [node00007:41:0] ib_mlx5_log.c:171  UCX  DIAG  Transport retry count exceeded on"
        " mlx5_0:1/IB (synd 0x15 vend 0x81)\n[1767585942.100000] [node00007:41:0] ib_mlx5_log.c:171  UCX  DIAG  RC QP"
        f" 0x1 wqe[0]: SEND [rqpn 0x2 dlid={night.lids['node00002']} sl=0]\n"
    )
    report = triage(log, "--history", night.history)
    assert (report["drain"], ends(report["findings"][0])) == (["node00002"], [("leaf000", 3), ("node00002", 1)])


def test_without_a_log_the_history_answers(night):
    def ask(nodes, since, until, exit):
        return run_json(
            "rdmatriage",
            "--history",
            night.history,
            "--nodes",
            nodes,
            "--since",
            f"2026-01-05 {since}",
            "--until",
            f"2026-01-05 {until}",
            env={"TZ": "UTC"},
            exit=exit,
        )

    assert ends(ask("node[00000-00007]", "02:02", "02:08", 1)["findings"][0]) == UPLINK
    assert ask("node[00000-00003]", "02:02", "02:08", 0)["cause"] == "none"
    assert ask("node[00000-00003]", "04:02", "04:08", 1)["drain"] == ["node00002"]
    assert "has sweeps only" in ask("node[00000-00001]", "08:00", "09:00", 4)["problems"][0]["error"]


@pytest.mark.parametrize("words", [["--nodes", "node00000"], ["--nodes", "elm1", "--until", "2026-01-05 02:04"]])
def test_a_history_that_is_stale_or_of_other_hosts_gives_no_all_clear(night, words):
    run("rdmatriage", *words, env={"TZ": "UTC", "RDMAKIT_HISTORY": str(night.history)}, exit=4)


def test_the_routes_name_the_link_that_loses_a_probes_flows(night, tmp_path):
    hosts = [f"node{number:05}" for number in range(12) if number != 2]
    place = {host: {"host": host, "device": "mlx5_0", "port": 1} for host in hosts}

    def lost(source, target):
        hops = run_json("ibfabricerr", "path", source, target, "--history", night.history, exit=(0, 1, 4))["paths"][0][
            "hops"
        ]
        return 40 if ("spine001", 1) in [(hop["name"], hop["port"]) for hop in hops] else 0

    losses = {target: lost("node00004", target) for target in hosts[:3]}
    paths = [
        {"from": place[a], "to": place[b], "sent": 400, "lost": losses.get(b, 0) if a not in losses else 0}
        for a in hosts
        for b in hosts
        if a != b
    ]
    (tmp_path / "probe.json").write_text(
        json.dumps(
            {
                "probe": "result",
                "version": 1,
                "complete": True,
                "paths": paths,
                "adapters": [{**place[host], "lid": night.lids[host]} for host in hosts],
                "findings": [{"rule": "lossy_paths", "kind": "discard", "severity": "critical"}],
            }
        )
    )
    report = run_json(
        "rdmatriage",
        "--history",
        night.history,
        "--probe",
        tmp_path / "probe.json",
        "--until",
        "2026-01-05 02:04",
        env={"TZ": "UTC"},
        exit=1,
    )
    assert [ends(each) for each in report["findings"]] == [[("leaf000", 6), ("spine001", 1)]]


def test_stored_results_of_earlier_releases_decide_between_two_accusers(tmp_path):
    log = timeout("h1", "h4") + timeout("h4", "h1")
    assert verdict(log) == ("network", [])
    assert verdict(log, "--probe", FROZEN / "rdmaprobe/result-1.json") == ("network", ["h1"])
    (history,) = FROZEN.glob("ibfabricerr/history-1.db")
    assert "damaged" not in json.dumps(
        triage(story("healthy"), "--history", shutil.copy(history, tmp_path))["problems"]
    )


def test_a_hosts_snapshot_decides_between_two_accusers(tmp_path):
    hosts = [Host(tmp_path / str(number), name=f"birch0{number}", number=number, rails=2) for number in (3, 6)]
    hosts[1].devices[0].write_port({"state": "1: DOWN", "phys_state": "3: Disabled"})
    lines = [run("rdmastat", "snapshot", "--sysroot", host, exit=None).stdout for host in hosts]
    (tmp_path / "hosts").write_text("".join(lines))
    assert verdict(story("two-accusers"), "--hosts", tmp_path / "hosts")[1] == ["birch06"]


def three_leaves():
    tree = small_tree()
    for number in range(3):
        tree.nodes[f"node{4 * number + 1:05}"]["description"] = f"n{number + 1} mlx5_0"
    return tree


def test_from_a_job_under_real_slurm_to_its_cable_and_back(tmp_path):
    def submit(name, step):
        (tmp_path / name).write_text(f"#!/bin/sh\nsrun sh -c '{step}'\n")
        return command("sbatch", "--parsable", "-N3", "--output", "%j out.log", tmp_path / name)

    def ask(job, *options, exit):
        wait_for(lambda: command("squeue", "-h", "-j", job) == "", "the job's end")
        fabric.run("ibfabricerr", "record", "--history", history, exit=None)
        return json.loads(
            command(
                "env", f"RDMAKIT_HISTORY={history}", BIN / "rdmatriage", "--job", job, "--json", *options, exit=exit
            )
        )

    history = tmp_path / "fabric.db"
    with Fabric(tmp_path / "fabric", three_leaves()) as fabric, slurm(
        tmp_path, "JobCompType=jobcomp/filetxt", f"JobCompLoc={tmp_path}/jobs"
    ) as command:
        fabric.run("ibfabricerr", "record", "--history", history)
        crashed = submit("crash", "[ $SLURMD_NODENAME != n2 ] || kill -SEGV $$")
        report = ask(crashed, exit=0)
        assert (report["cause"], report["drain"], report["nodes"]) == ("job", [], ["n1", "n2", "n3"])
        assert [each["rule"] for each in report["findings"]] == ["ended_first"] and "n2" in report["verdict"]

        line = timeout("n1", "n2", time="$(date +%F\\ %T)").strip()
        hit = submit(
            "hit",
            (
                "touch up; until [ -e broken ]; do sleep 0.1; done; [ $SLURMD_NODENAME = n1 ] || exit 0; echo"
                f' "{line}"; exit 1'
            ),
        )
        wait_for((tmp_path / "up").exists, "the job")
        running = json.loads(command(BIN / "rdmatriage", "--job", hit, "--history", history, "--json", exit=4))
        assert running["cause"] == "unknown"
        fabric.console('Unlink "leaf001"[5]')
        struck = time.time()
        fabric.run("ibfabricerr", "record", "--history", history, exit=1)
        (tmp_path / "broken").touch()
        report = ask(hit, exit=1)
        first = report["findings"][0]
        assert (report["cause"], report["drain"], ends(first)) == ("network", [], UPLINK)
        assert first["since"][:16] in {time.strftime("%Y-%m-%dT%H:%M", time.gmtime(struck + late)) for late in (0, 30)}
        assert first["sources"][1]["file"] == str(tmp_path / f"{hit} out.log")

        fault = first["measurements"][0]["value"]
        crossing = json.loads(command(BIN / "rdmatriage", "jobs", fault, "--history", history, "--json"))["jobs"]
        assert (hit, "FAILED", "path") in [(each["job"], each["state"], each["crossing"]) for each in crossing]

        # Once the controller has forgotten a job, only the file of completed jobs knows it.
        (tmp_path / "gone").mkdir()
        for name in ("squeue", "scontrol"):
            (tmp_path / "gone" / name).symlink_to("/bin/false")
        forgetful = [
            "env",
            f"PATH={tmp_path}/gone:{os.environ['PATH']}",
            BIN / "rdmatriage",
            "--history",
            history,
            "--json",
        ]
        report = json.loads(command(*forgetful, "--job", hit, exit=1))
        assert ends(report["findings"][0]) == UPLINK and "give its path" in report["problems"][0]["error"]
        assert (
            command(BIN / "rdmatriage", "--job", 999, exit=2)
            == command(BIN / "rdmatriage", "--job", "1;id", exit=2)
            == ""
        )
