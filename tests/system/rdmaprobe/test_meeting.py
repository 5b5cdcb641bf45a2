"""How ranks find each other, and who may join. There is no adapter here, so each rank that joined is a problem."""

import json
import os
import random
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest
from support.slurm import NODES, slurm
from support.tools import BIN, background, free_port, run, wait_for

SECRET = "a-secret-for-this-test"
PROBE = BIN / "rdmaprobe"


def joined(report):
    return sorted(
        problem["host"] for problem in json.loads(report)["problems"] if "no RDMA adapter" in problem["error"]
    )


class Meeting(ExitStack):
    def __init__(self, ranks):
        super().__init__()
        self.ranks, self.port = ranks, free_port()

    def start(self, rank, *options, secret=SECRET, port=None):
        return self.enter_context(
            background(
                PROBE,
                "--leader",
                f"127.0.0.1:{port or self.port}",
                "--rank",
                rank,
                "--ranks",
                self.ranks,
                "--name",
                f"h{rank}",
                "--json",
                *options,
                env={**os.environ, "RDMAPROBE_TOKEN": secret},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
        )

    def connect(self):
        def attempt():
            with suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", self.port))

        return self.enter_context(wait_for(attempt, "the leader"))


def test_a_rank_that_never_comes_is_named_and_the_rest_go_on():
    with Meeting(3) as meeting:
        other, leader = meeting.start(2), meeting.start(0, "--wait", 2)
        report = leader.communicate(timeout=60)[0]
        assert (leader.returncode, other.wait(60), joined(report)) == (4, 0, ["h0", "h2"])
    (finding,) = json.loads(report)["findings"]
    assert (finding["rule"], finding["evidence"], finding["hosts"]) == ("rank_absent", "rank 1 never came.", [])


def test_without_a_secret_it_refuses(tmp_path):
    words = ["rdmaprobe", "--leader", f"127.0.0.1:{free_port()}", "--rank", 0, "--ranks", 2]
    assert "needs a secret" in run(*words, env={"HOME": str(tmp_path), "RDMAPROBE_TOKEN": " "}, exit=2).stderr
    (tmp_path / "token").write_text("\n")
    assert "holds no secret" in run(*words, "--token-file", tmp_path / "token", exit=2).stderr


def test_another_secret_cannot_take_a_ranks_place(tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{SECRET}\r\n")
    with Meeting(2) as meeting:
        leader, stranger = meeting.start(0), meeting.start(1, "--name", "stranger", secret="another")
        assert "same secret?" in stranger.communicate(timeout=60)[1] and stranger.returncode == 3
        meeting.start(1, "--token-file", tmp_path / "token", secret="")
        report, messages = leader.communicate(timeout=60)
    assert joined(report) == ["h0", "h1"] and "it has another secret" in messages


def test_garbage_and_silent_connections_do_not_keep_a_rank_out():
    chance = random.Random(1)
    with Meeting(2) as meeting:
        leader = meeting.start(0)
        for turn in range(400):
            opening = [b"", b"GET / HTTP/1.1\r\n\r\n", b"RDMAPRB\x01"][turn % 3]
            meeting.connect().sendall(opening + chance.randbytes(200 * (turn % 2)))
        meeting.start(1)
        report, messages = leader.communicate(timeout=60)
    assert joined(report) == ["h0", "h1"] and messages.count("turned away") == 1


def test_the_wire_shows_neither_the_secret_nor_what_is_said():
    seen = []

    def pass_on(source, target):
        with suppress(OSError):
            while piece := source.recv(65536):
                seen.append(piece)
                target.sendall(piece)

    with Meeting(2) as meeting, socket.create_server(("127.0.0.1", 0)) as relay:
        leader = meeting.start(0)
        meeting.start(1, "--name", "plainname", port=relay.getsockname()[1])
        ends = meeting.enter_context(relay.accept()[0]), meeting.connect()
        for way in (ends, ends[::-1]):
            threading.Thread(target=pass_on, args=way, daemon=True).start()
        report, messages = leader.communicate(timeout=60)
    assert joined(report) == ["h0", "plainname"] and SECRET not in report + messages
    assert len(seen) > 2 and not any(
        text in b"".join(seen) for text in (SECRET.encode(), b"plainname", b"RDMA adapter")
    )


def test_a_rank_ends_when_its_leader_does():
    with Meeting(3) as meeting:
        leader, other = meeting.start(0), meeting.start(1, "--wait", 1)
        wait_for(lambda: run("ss", "-Htn", f"dport = {meeting.port}").stdout, "the rank")
        leader.kill()
        assert other.wait(60) == 3


def alone(script, **options):
    """With a network and a host name of its own, since a launcher and the leader listen on every address."""
    return run(
        "unshare",
        "--net",
        "--uts",
        "sh",
        "-c",
        f"ip link set lo up; hostname localhost; {script}",
        exit=None,
        **options,
    )


@pytest.mark.parametrize(
    "launcher, variable",
    [
        ("mpiexec.hydra", "PMI_RANK"),
        (
            "mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca plm_rsh_agent false",
            "OMPI_COMM_WORLD_RANK",
        ),
    ],
)
def test_real_mpi_launchers_tell_the_rank_and_the_leader(launcher, variable):
    result = alone(f"{launcher} -n 3 sh -c 'exec {PROBE} --json --name h${variable}'", env={"RDMAPROBE_TOKEN": SECRET})
    assert joined(result.stdout.partition("\n")[0]) == ["h0", "h1", "h2"], result.stderr


def test_the_pods_of_an_indexed_job_find_the_first(tmp_path):
    """The kubelet's part is played by hand: a host name, an entry in /etc/hosts, and an index."""
    (tmp_path / "hosts").write_text(
        "".join(f"127.0.0.{pod + 2} job-{pod}.job.ml.svc.cluster.local job-{pod}\n" for pod in range(3))
    )
    pod = f"hostname job-$JOB_COMPLETION_INDEX; mount --bind {tmp_path}/hosts /etc/hosts; exec {PROBE} --json"
    result = alone(
        f"for pod in 2 1 0; do JOB_COMPLETION_INDEX=$pod unshare --uts --mount sh -c '{pod}' & done; wait",
        env={"RDMAPROBE_TOKEN": SECRET, "RDMAPROBE_RANKS": "3"},
    )
    assert joined(result.stdout) == ["job-0", "job-1", "job-2"], result.stderr


def test_under_srun_the_secret_is_a_private_file_in_the_home(tmp_path):
    token = tmp_path / ".rdmaprobe-token"
    words = [
        "srun",
        "-N3",
        "--ntasks-per-node",
        1,
        "env",
        f"HOME={tmp_path}",
        PROBE,
        "--json",
        "--leader",
        f"127.0.0.1:{free_port()}",
    ]
    with slurm(tmp_path) as command:
        report = command(*words, exit=4)
        assert joined(report) == NODES and token.read_text().strip() not in report
        assert token.stat().st_mode & 0o777 == 0o600 and list(tmp_path.glob(".rdmaprobe*")) == [token]
        token.chmod(0o644)
        assert command(*words, exit=2) == ""
