"""Verdicts from logs alone."""

import gzip
import json
import random
import re
import textwrap

import pytest
from support.logs import CASES, EXITS, RELEASES, STORIES, as_printed_by, story, timeout, triage, verdict, warning
from support.terminal import lines_on_terminal
from support.tools import run, run_json

START = story("healthy")
WATCHDOG = (
    "[rank0]:[E105 02:15:11.204917733 ProcessGroupNCCL.cpp:632] [Rank 0] Watchdog caught collective operation "
    "timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600012 milliseconds\n"
)
LOST = timeout("birch01", 2) + timeout("birch03", 2)
FLAP = "".join(
    warning("birch01", f"NET/IB : mlx5_0:1 Got async error event: port {event}", time="2026-01-05 02:05:10")
    for event in ("error", "active")
)
LATER = {"time": "2026-01-05 02:06:20"}


@pytest.mark.parametrize("name", STORIES)
def test_each_story_has_its_cause_its_exit_code_and_fits_a_screen(name):
    cause, drain = STORIES[name]
    report = run_json("rdmatriage", CASES / f"{name}.log", exit=EXITS[cause])
    assert (report["cause"], report["drain"]) == (cause, drain)
    assert run("rdmatriage", CASES / f"{name}.log", "--print-hosts", exit=EXITS[cause]).stdout.split() == drain
    lines = lines_on_terminal("rdmatriage", CASES / f"{name}.log")
    assert len(lines) <= 30 and max(map(len, lines)) <= 80


def test_evidence_has_its_lines_and_witnesses():
    (finding,) = triage(story("port-error"))["findings"]
    lines = story("port-error").split("\n")
    assert "port error" in lines[finding["sources"][0]["line"] - 1] and len(finding["sources"]) == 3
    assert (finding["witnesses"], finding["since"]) == (["birch04"], "2026-01-05T02:05:11.000Z")
    assert finding["ends"] == [{"host": "birch05", "device": "mlx5_3", "port": 1}]


@pytest.mark.parametrize("release", RELEASES)
def test_the_stories_in_each_release_of_nccl(release):
    # The oldest names no peer.
    expected = {**STORIES, "silent-peer": ("network", [])} if release == "2.8" else STORIES
    assert {name: verdict(as_printed_by(release, story(name))) for name in STORIES} == expected


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


DISGUISES = {
    "srun": prefixed(" 12: "),
    "pdsh": prefixed("login: "),
    "open_mpi": prefixed("[1,3]<stderr>:"),
    "torchrun": prefixed("[default0]:"),
    "cri": prefixed("2026-01-05T02:05:50.123456789Z stdout F "),
    "ray": prefixed("\x1b[36m(Worker pid=77, ip=198.51.100.4)\x1b[0m "),
    "mail": prefixed("> "),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "progress": lambda text: text.replace("\n\n", "\n" + "\r 12%|##   | 12/100" * 9000 + "\r"),
    "markdown": lambda text: re.sub(r"192\.0\.2\.\d+", r"[\g<0>](http://\g<0>/)", text),
    "domain": lambda text: re.sub(r"birch0\d", r"\g<0>.example.org", text),
    "ipv6": lambda text: re.sub(r"192\.0\.2\.(\d+)", r"fe80::\1%ib0", text),
    "wrapped": lambda text: "\n".join(textwrap.fill(line, 130, break_on_hyphens=False) for line in text.split("\n")),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_prefixes_and_pasting_change_no_verdict(disguise):
    assert {name: verdict(DISGUISES[disguise](story(name))) for name in STORIES} == STORIES


def test_a_damaged_log_never_drains_an_innocent_host():
    chance = random.Random(1)
    for _ in range(150):
        name = chance.choice(list(STORIES))
        lines = [
            line[: chance.randrange(len(line) + 1)] if chance.random() < 0.2 else line
            for line in story(name).split("\n")
            if chance.random() < 0.9
        ]
        # With its death unseen, a dead rank's host is a silent one.
        allowed = ["birch07"] if name == "rank-died" else STORIES[name][1]
        assert set(verdict("\n".join(lines))[1]) <= set(allowed), (name, lines)


def traceback(rank, last_line):
    return f"[rank{rank}]: Traceback (most recent call last):\n[rank{rank}]:     main()\n[rank{rank}]: {last_line}\n"


UCX = (
    "[{0}:4100:0:4100] ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd"
    " 0/0)\n[{0}:4100:0:4100] ib_mlx5_log.c:171  RC QP 0x1b wqe[7]: SEND --e [rqpn 0x2c dlid={1} sl=0 port=1"
    " src_path_bits=0]\n"
)
EFA = (
    "NET/OFI Request 0x7f completed with error. RC: 103. Error: {} (Unresponsive receiver (a reason) My EFA addr: "
    "fi_addr_efa://[fe80::{}]:0:77 My host id: i-0a{} Peer EFA addr: fi_addr_efa://[fe80::9]:1:88 Peer host id: {})."
)
MODIFY = (
    "Call to ibv_modify_qp failed with {}, on dev mlx5_0:1, curr state INIT, next state RTR, local GID index 3, "
    "local GID {}, remote GID {}"
)
KERNEL = "Jan  5 02:05:12 birch04 kernel: [{}.123456] mlx5_core 0000:18:00.0{}\n"
NO_DEVICE = "{0}:1:2 [0] NCCL INFO NET/IB : No device found.\n{0}:1:2 [0] NCCL INFO Using network {1}\n"
# A log, its cause, the hosts to drain, and words of the first finding.
TRAPS = {
    "flushes alone": (START + timeout("birch01", 2, status=5), "unknown", [], None),
    "status 4 is local": (
        START
        + timeout("birch01", 2, status=5)
        + timeout("birch03", 2, status=4)
        + timeout("birch04", 3)
        + timeout("birch05", 3),
        "host",
        ["birch03"],
        "ACS",
    ),
    "status 4 everywhere": (
        START + "".join(timeout(f"birch0{n}", 1, status=4) for n in range(2, 9)),
        "configuration",
        [],
        "ACS",
    ),
    "status 11 follows 4": (
        START + timeout("birch01", 3, status=11) + timeout("birch03", 1, status=4),
        "host",
        ["birch03"],
        "status 4",
    ),
    "status 10": (START + timeout("birch01", 3, status=10), "job", [], "not at fault"),
    "a witness of many": (
        START + "".join(timeout("birch01", n) for n in (2, 3, 4)),
        "network",
        [],
        "birch01 <-> birch02",
    ),
    "a dead leaf": (
        START + "".join(timeout(f"birch0{a}", b) for a in (1, 2, 3) for b in (7, 8)),
        "network",
        [],
        "switch",
    ),
    "a second wave": (
        START + timeout("birch01", 2) + timeout("birch03", 2) + timeout("birch08", 1, **LATER),
        "network",
        ["birch02"],
        "2 hosts lost birch02",
    ),
    "blanked addresses": (
        re.sub(r"192\.0\.2\.\d+", "xxx.xxx.xxx.xxx", story("silent-peer")),
        "network",
        [],
        "does not name",
    ),
    "a peer without a name": (timeout("birch01", 2) + timeout("birch03", 2), "network", [], "lost 192.0.2.12"),
    "links that go together": (
        "".join(warning(f"birch0{n}", "NET/IB : mlx5_0:1 Got async event : port error") for n in (1, 2, 3))
        + START
        + LOST,
        "network",
        [],
        "together",
    ),
    "an old flap": (
        START
        + warning("birch05", "NET/IB : mlx5_0:1 Got async event : port error", time="2026-01-04 11:00:00")
        + timeout("birch01", 2)
        + timeout("birch03", 2),
        "network",
        ["birch02"],
        "lost birch02",
    ),
    "harmless lines": (
        START
        + warning("birch01", "NET/IB : mlx5_0:1 Got async error event: client reregistration")
        + warning("birch01", 'Missing "iommu=pt" from kernel command line')
        + "birch01:1:2 [0] NCCL INFO "
        + MODIFY.format("110 Connection timed out", "::1", "::2")
        + ", retrying 1/34\n"
        + "birch01:1:2 [0] 12.5 ncclIbTest:9 NCCL TRACE Got completion from peer 192.0.2.12<1> with status=0 x\n",
        "none",
        [],
        None,
    ),
    "an unknown warning": (START + warning("birch01", "Something new went wrong"), "unknown", [], None),
    "its own proxy": (
        START + warning("birch01", "socketProgress: Connection closed by remote peer birch01<5>"),
        "unknown",
        [],
        None,
    ),
    "a peer that closed": (
        START + warning("birch01", "Connection closed by remote peer 192.0.2.14<5>"),
        "job",
        [],
        "birch04 ended first",
    ),
    "exits after timeouts": (
        story("silent-peer") + "srun: error: birch03: task 2: Aborted\n",
        "network",
        ["birch02"],
        "birch02",
    ),
    "timeouts after the watchdog": (
        START + WATCHDOG + "".join(timeout(f"birch0{n}", 1, time="2026-01-05 02:15:45") for n in (2, 3)),
        "unknown",
        [],
        None,
    ),
    "a crash that is printed late": (
        START + timeout("birch01", 7) + timeout("birch02", 7) + "srun: error: birch07: task 6: Segmentation fault\n",
        "job",
        [],
        "birch07",
    ),
    "an error that was caught": (
        START + "birch04: CUDA out of memory, so the batch is halved\n" + timeout("birch01", 2) + timeout("birch03", 2),
        "network",
        ["birch02"],
        "birch02",
    ),
    "an exception that is ignored": (
        START + "[rank1]: Exception ignored in: <function __del__>\n" + traceback(1, "AssertionError: no") + LOST,
        "network",
        ["birch02"],
        "birch02",
    ),
    "a bare exception": (START + traceback(1, "AssertionError") + LOST, "job", [], "AssertionError"),
    "an exception of nobody": (
        START + "Traceback (most recent call last):\nKeyError: 1\n" + LOST,
        "network",
        [],
        "which host",
    ),
    "a message that names an error": (START + "retrying: OSError: busy\n", "none", [], None),
    "an end that the launcher prints late": (
        START + LOST + "process rank 1 with PID 4 on node birch02 exited on signal 9 (Killed).\n",
        "job",
        [],
        "birch02",
    ),
    "an earlier step": (
        "srun: error: birch05: task 4: Exited with exit code 1\n" + START + LOST,
        "network",
        ["birch02"],
        "birch02",
    ),
    "an exit after an unknown warning": (
        START
        + warning("birch01", "socketPollConnect: No route to host")
        + "srun: error: birch01: task 0: Exited with exit code 1\n",
        "unknown",
        [],
        None,
    ),
    "status 4 after a crash": (
        START + traceback(2, "ValueError: x") + timeout("birch03", 2, status=4),
        "job",
        [],
        "ValueError",
    ),
    "a GPU that fails": (
        START + traceback(1, "RuntimeError: CUDA error: uncorrectable ECC error encountered") + LOST,
        "host",
        ["birch02"],
        "ECC",
    ),
    "a flap before a crash": (START + FLAP + traceback(1, "ValueError: x") + LOST, "job", [], "birch02"),
    "a flap of a witness": (START + FLAP + LOST, "network", ["birch02"], "lost birch02"),
    "a flap that the job survived": (START + FLAP, "network", [], "birch01"),
    "a port that is not used": (START + FLAP.replace("mlx5_0", "mlx5_7"), "none", [], None),
    "a choice of fewer adapters": (
        story("adapter-missing") + "birch03:1:2 [0] NCCL INFO NCCL_IB_HCA set to ^mlx5_2\n",
        "configuration",
        [],
        "NCCL_IB_HCA",
    ),
    "a second attempt": (story("rank-died") + story("silent-peer"), "network", ["birch02"], "birch02"),
    "the time limit": (
        START + "slurmstepd: error: *** JOB 7 ON birch01 CANCELLED AT 2026-01-05T02:05:11 DUE TO TIME LIMIT ***\n",
        "job",
        [],
        "TIME LIMIT",
    ),
    "a lost node": (
        START
        + timeout("birch01", 6)
        + "srun: error: Node failure on birch06\n"
        "slurmstepd: error: *** JOB 7 ON birch01 CANCELLED AT 2026-01-05T02:09:11 DUE TO NODE FAILURE, SEE LOG ***\n",
        "host",
        ["birch06"],
        "lost birch06",
    ),
    "nothing ever worked": (
        START
        + timeout("birch02", 1)
        + timeout("birch03", 1)
        + WATCHDOG
        + "last enqueued work: 1, last completed work: -1\n",
        "configuration",
        [],
        "GID index",
    ),
    "a link-local GID": (
        warning(
            "birch01",
            (
                "NET/IB : Got completion from peer 192.0.2.12<1> with status=12 opcode=0 len=0 vendor "
                "err 129 (Recv) localGid fe80::1 remoteGidsfe80::2"
            ),
        ),
        "configuration",
        [],
        "link-local",
    ),
    "an empty GID": (
        warning("birch02", MODIFY.format("22 Invalid argument", "::ffff:10.0.0.2", "::"))
        + warning("birch01", MODIFY.format("61 No data available", "::", "::ffff:10.0.0.2")),
        "configuration",
        [],
        "birch01 mlx5_0 has no GID",
    ),
    "locked memory": (
        warning("birch01", "Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory")
        + "srun: error: birch01: task 0: Exited with exit code 1\n",
        "configuration",
        [],
        "rdmans check",
    ),
    "TCP everywhere": (
        "birch01:1:2 [0] NCCL INFO Failed to open libibverbs.so[.1]\n"
        + NO_DEVICE.format("birch01", "Socket")
        + NO_DEVICE.format("birch02", "Socket"),
        "configuration",
        [],
        "libibverbs is missing",
    ),
    "TCP on one host": (START + NO_DEVICE.format("birch09", "Socket"), "host", ["birch09"], "birch09 lacks"),
    "EFA has no verbs device": (
        NO_DEVICE.format("birch01", "AWS Libfabric") + NO_DEVICE.format("birch02", "Libfabric"),
        "none",
        [],
        None,
    ),
    "fewer EFA devices": (
        "".join(
            f"birch0{n}:1:2 [0] NCCL INFO NET/OFI Selected Provider is efa (found {31 if n == 2 else 32} nics)\n"
            for n in range(1, 5)
        ),
        "host",
        ["birch02"],
        "31 adapters",
    ),
    "a security group": (warning("birch01", EFA.format(4126, 1, 1, "N/A")), "configuration", [], "security group"),
    "a dead instance": (
        warning("birch01", EFA.format(13, 1, 1, "i-0a9")) + warning("birch02", EFA.format(4124, 2, 2, "i-0a9")),
        "network",
        [],
        "lost i-0a9",
    ),
    "UCX names a LID": (UCX.format("birch01", 17) + UCX.format("birch02", 17), "network", [], "2 hosts lost LID 17"),
    "Mooncake names a device": (
        "".join(
            f"birch0{n}: E0105 02:05:42.100000 77 worker_pool.cpp:281] Worker: Process failed for slice (opcode: 1,"
            " local_nic: mlx5_1, peer_nic: birch09:12001@mlx5_4, dest_rkey: 5551234, retry_cnt: 0): transport retry"
            " counter exceeded\n"
            for n in (1, 2)
        ),
        "network",
        ["birch09"],
        "birch09 mlx5_4",
    ),
    "hung firmware": (
        START
        + timeout("birch01", 4)
        + KERNEL.format(9000, ": poll_health:8:(pid 0): device's health compromised - reached miss count"),
        "host",
        ["birch04"],
        "0000:18:00.0",
    ),
    "a kernel's link": (
        START + timeout("birch01", 4) + KERNEL.format(9000, " eth2: Link down"),
        "network",
        ["birch04"],
        "went down",
    ),
    "a port that is down at boot": (START + KERNEL.format("  31", " eth2: Link down"), "none", [], None),
    "OpenSM": (
        START
        + timeout("birch01", 4)
        + "".join(
            f"Jan 05 02:05:1{n} 123456 [7F00] 0x02 -> drop_mgr_remove_port: Removed port with"
            f" GUID:0x0002c9030000{n} LID range [9, 9] of node:{host} mlx5_0\n"
            for n, host in enumerate(["birch04", "elm01"])
        ),
        "network",
        ["birch04"],
        "birch04 mlx5_0",
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_traps(trap):
    text, cause, drain, words = TRAPS[trap]
    report = triage(text, exit=EXITS[cause])
    assert (report["cause"], report["drain"]) == (cause, drain), report["verdict"]
    assert words is None or words in report["findings"][0]["evidence"] + report["findings"][0]["advice"]
    assert "5551234" not in json.dumps(report)


@pytest.mark.parametrize("text", ["", "step 1 loss 2.5\n", "\0\1\2" * 5000, "x" * 1_000_000], ids=len)
def test_a_log_without_a_known_line_is_unknown(text):
    report = triage(text, exit=4)
    assert (report["cause"], report["skipped_lines"]) == ("unknown", int(len(text) > 100))


def test_binary_bytes_and_huge_lines_cost_only_themselves(tmp_path):
    junk = bytes(byte for byte in random.Random(1).randbytes(3000) if byte != 10) + b"\0\n" + b"y" * 700_000 + b"\n"
    (tmp_path / "log").write_bytes(junk + story("port-error").encode())
    report = run_json("rdmatriage", tmp_path / "log", exit=1)
    assert (report["drain"], report["skipped_lines"], report["findings"][0]["sources"][0]["line"]) == (
        ["birch05"],
        2,
        38,
    )


def test_a_folder_with_a_file_for_each_host_and_one_that_is_damaged(tmp_path):
    (tmp_path / "deep").mkdir()
    for host in range(1, 9):
        lines = [line for line in story("silent-peer").splitlines(keepends=True) if f"birch0{host}:" in line]
        (tmp_path / f"deep/{host}.gz").write_bytes(gzip.compress("".join(lines).encode()))
    assert run_json("rdmatriage", tmp_path, exit=1)["complete"]
    (tmp_path / "cut.gz").write_bytes(gzip.compress(START.encode())[:-20])
    report = run_json("rdmatriage", tmp_path, tmp_path / "absent", exit=1)
    assert (report["drain"], len(report["problems"])) == (["birch02"], 2)
    assert not run_json("rdmatriage", CASES / "healthy.log", "--probe", CASES / "healthy.log", exit=4)["complete"]
    assert "cannot read" in run("rdmatriage", tmp_path / "absent", exit=2).stderr


@pytest.mark.parametrize("name", ["ALL", "-x", "localhost", "a\x1b]0;title\x07", "xxx"])
def test_a_name_from_a_log_reaches_no_hostlist_or_terminal(tmp_path, name):
    log = tmp_path / "a\x1b[2Jb"
    log.write_text(story("port-error").replace("birch05", name))
    assert run("rdmatriage", log, "--print-hosts", exit=1).stdout == ""
    assert "\x1b" not in run("rdmatriage", log, "-v", exit=1).stdout


def test_only_the_jobs_own_hosts_are_drained_as_slurm_spells_them():
    assert verdict(story("port-error"), "--nodes", "BIRCH[01-08]") == ("network", ["BIRCH05"])
    assert verdict(story("port-error"), "--nodes", "gpu[1-8]") == ("network", [])


def test_a_span_leaves_out_other_failures_and_finds_a_containers_zone():
    assert verdict(story("port-error"), "--since", "2026-01-06", "--until", "2026-01-07") == ("none", [])
    report = triage(story("port-error"), "--since", "2026-01-05 11:00", "--until", "2026-01-05 11:20", zone="JST-9")
    assert report["findings"][0]["since"] == "2026-01-05T02:05:11.000Z"
