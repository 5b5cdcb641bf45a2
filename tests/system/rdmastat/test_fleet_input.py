"""Snapshots as parallel shells deliver them, whole and damaged."""

import gzip
import json
import random

import pytest
from support.fleet import Host, compare, copies, verdicts
from support.tools import run, run_json

ODD = [("warning", "mtu", ["elm2"])]


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """Six hosts, without line ends."""
    hosts = copies(Host(tmp_path_factory.mktemp("host"), "store").snapshot(), 6)
    for port in hosts[1]["ports"]:
        port["settings"]["mtu"] = 1500
    return [json.dumps(host) for host in hosts]


def in_pieces(lines, size, seed):
    """As `srun --label` breaks and mixes long lines."""
    pieces = [[f"{rank:2}: {line[at:at + size]}\n" for at in range(0, len(line), size)]
              for rank, line in enumerate(lines)]
    turns = [rank for rank, own in enumerate(pieces) for _ in own]
    random.Random(seed).shuffle(turns)
    return "".join(pieces[rank].pop(0) for rank in turns)


def each_as(form):
    return lambda lines: "".join(form.format(line=line, name=f"elm{number}") for number, line in enumerate(lines, 1))


FORMS = {
    "clush": each_as("{name}: {line}\n"),
    "with a banner": each_as("{name}: Authorised use only\n{name}: {line}\n{name}: logout\n"),
    "ansible": each_as("{name} | CHANGED | rc=0 >>\n{line}\n"),
    "clush -b": each_as("---------------\n{name}\n---------------\n{line}\n"),
    "kubectl logs --prefix": each_as("[pod/rdmakit-x7/check] {line}\n"),
    "crlf and empty lines": each_as("{line}\r\n\r\n"),
    "no line ends": each_as("{line}"),
    "jq": lambda lines: "".join(json.dumps(json.loads(line), indent=2) + "\n" for line in lines),
    "jq -cS": lambda lines: "".join(json.dumps(json.loads(line), sort_keys=True, separators=",:") + "\n"
                                    for line in lines),
    "jq -cS with a prefix": lambda lines: "".join(
        f"[pod/x] {json.dumps(json.loads(line), sort_keys=True)}\n" for line in lines),
    **{f"srun {size}": lambda lines, size=size: in_pieces(lines, size, size) for size in (1024, 333, 17)},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_shell_s_form_reads_alike(lines, form):
    report = compare(FORMS[form](lines), "--nodes", "elm[1-6]")
    assert (verdicts(report), report["problems"], report["hosts_checked"]) == (ODD, [], 6)


def test_files_folders_and_gzip(lines, tmp_path):
    (tmp_path / "all").mkdir()
    (tmp_path / "all/elm1.gz").write_bytes(gzip.compress(lines[0].encode()))
    (tmp_path / "all/elm2").write_text(lines[1], encoding="utf-16")
    (tmp_path / "rest.gz").write_bytes(b"".join(gzip.compress(f"{line}\n".encode()) for line in lines[2:5]))
    report = compare(lines[5], tmp_path / "all", tmp_path / "rest.gz", "-")
    assert (verdicts(report), report["complete"], report["hosts_checked"]) == (ODD, True, 6)
    (tmp_path / "all/elm7").touch()
    (tmp_path / "all/elm8.gz").write_bytes(gzip.compress(lines[5].encode())[:200])
    problems = [each["error"] for each in run_json("rdmastat", "compare", tmp_path / "all", exit=1)["problems"]]
    assert "elm7 is empty" in problems[0] and "elm8.gz is a gzip file that is cut short" in problems[1]


DAMAGE = {
    "cut short": lambda line: line[:900] + "\n",
    "is cut short": lambda line: line[:900],
    "command not found": lambda line: "bash: rdmastat: command not found\n",
    "No route to host": lambda line: "ssh: connect to host elm4 port 22: No route to host\n",
    "has version 2": lambda line: line.replace('"version": 1', '"version": 2') + "\n",
    "bad JSON": lambda line: line.replace('"ports": [', '"ports": [,') + "\n",
    "is not an array": lambda line: json.dumps({**json.loads(line), "ports": 3}) + "\n",
    "not the output of 'rdmastat snapshot'": lambda line: '{"schema": 1, "host": "elm4", "devices": []}\n',
}


@pytest.mark.parametrize("prefix", ["", "elm{}: "])
@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_line_costs_only_its_host(lines, cause, prefix):
    good = [lines[0], *lines[2:]]
    text = "".join(prefix.format(json.loads(line)["host"][3:]) + (DAMAGE[cause](line) if index == 2 else line + "\n")
                   for index, line in enumerate(good))
    report = compare(text, exit=4)
    (problem,) = report["problems"]
    assert report["hosts_checked"] == 4 and problem["error"].startswith("standard input:3: ")
    assert cause in problem["error"]
    assert verdicts(compare(text, "--nodes", "elm[1,3-6]", exit=1)) == [("warning", "no_snapshot", ["elm4"])]
    assert "Incomplete" in run("rdmastat", "compare", input=text, exit=4).stdout


def test_a_cut_anywhere_costs_only_its_host(lines):
    rng = random.Random(0)
    for _ in range(40):
        cut = [*lines[:3], lines[3][:rng.randrange(1, len(lines[3]))], *lines[4:]]
        report = compare(rng.choice([FORMS["clush"], FORMS["srun 333"], each_as("{line}\n")])(cut))
        assert (verdicts(report), report["complete"], report["hosts_checked"]) == (ODD, False, 5)


def test_lines_that_are_mixed_without_labels_blame_nobody(lines):
    """The start of one line and the rest of another make valid JSON."""
    text = f"{lines[0]}\n{lines[1][:200]}{lines[2][:200]}{lines[1][200:]}\n{lines[2][200:]}\n{lines[3]}\n{lines[4]}\n"
    report = compare(text, exit=4)
    assert report["hosts_checked"] == 3 and "without --label" in report["problems"][0]["error"]


def test_silent_hosts_are_named_and_not_drained(lines):
    text = "\n".join(lines)
    report = compare(text, "--nodes", "ELM[1-4].example.org,elm[7-9]")
    assert verdicts(report) == [("warning", "no_snapshot", ["elm7", "elm8", "elm9"]), *ODD] and not report["complete"]
    assert run("rdmastat", "compare", "--nodes", "elm[1-9]", "--print-hosts", input=text, exit=1).stdout == "elm2\n"


def test_a_host_twice_counts_once_and_an_old_snapshot_vouches_for_nothing(lines):
    old = json.dumps({**json.loads(lines[1]), "host": "elm1", "time": "2020-01-01T00:00:00Z"})
    report = compare("\n".join([lines[0], old, *lines[2:]]), exit=4)
    assert report["findings"] == []
    assert "elm1 is there twice, also at standard input:1" in report["problems"][0]["error"]
    report = compare("\n".join([old, *lines[2:]]))
    assert "elm1: its snapshot is" in report["problems"][0]["error"]


def test_a_host_s_own_problem_makes_the_result_partial(lines, tmp_path):
    host = Host(tmp_path, "store", "elm7", 7)
    host.devices[0].write_port({"state": "nonsense"})
    report = compare("\n".join([*lines[2:], host.snapshot(exit=4)]), exit=(1, 4))
    assert report["problems"][0]["host"] == "elm7" and "cannot understand state" in report["problems"][0]["error"]


def test_other_people_s_text_stays_text(lines):
    hosts = [json.loads(line) for line in lines]
    hosts[2]["host"], hosts[3]["host"] = "elm3;reboot", "ALL"
    hosts[4]["settings"]["kernel"] = "=1+1\x1b[2J"
    text = "\n".join(map(json.dumps, hosts)) + "\n\x1b[2J"
    assert run("rdmastat", "compare", "--print-hosts", input=text, exit=1).stdout == "elm2\n"
    for form in ("table", "csv", "prometheus"):
        result = run("rdmastat", "compare", "--format", form, input=text, exit=1)
        assert "\x1b" not in result.stdout + result.stderr and ",=1" not in result.stdout


@pytest.mark.parametrize("text, cause", [
    ("", "there is no snapshot to compare; standard input is empty"),
    ("bash: rdmastat: command not found\n", "command not found"),
    ("{" + "x" * 9_000_000, "longer than the limit of 8,192 KiB"),
    ('0: {"a": "' + "\n0: ".join(["x" * 1000] * 9000), "limit of 8 MiB"),
    ("".join(f"line {n}\n" for n in range(100_001)), "more than 100,000 lines"),
    ("{}\n" * 100_001, "more than 100,000 snapshots"),
], ids=range(6))
def test_nothing_to_compare_or_too_much_is_refused(text, cause):
    result = run("rdmastat", "compare", input=text, exit=2)
    assert cause in result.stderr and result.stdout == ""
