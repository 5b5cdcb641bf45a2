"""Finding and running the built tools."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("RDMAKIT_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
SAMPLES = ROOT.parent / "shared" / "samples"


def run(*command, exit=0, env=None, timeout=120, **options):
    """Runs a built tool or another program. Its exit code must be `exit`, one of several, or anything for None."""
    program = BIN / command[0] if (BIN / command[0]).is_file() else command[0]
    result = subprocess.run(
        [str(word) for word in (program, *command[1:])], capture_output=True, encoding="utf-8",
        errors="surrogateescape", env={**os.environ, **(env or {})}, timeout=timeout, **options)
    allowed = exit if isinstance(exit, tuple) else (exit,)
    assert exit is None or result.returncode in allowed, (
        f"{command} exited {result.returncode}\n{result.stdout[-2000:]}\n{result.stderr[-2000:]}")
    return result


def run_json(*command, **options):
    return json.loads(run(*command, "--json", **options).stdout)


def sample(name):
    """A public sample's path. Tests on samples are the only ones that may skip."""
    if not (SAMPLES / name).exists():
        import pytest
        pytest.skip(f"no sample {name}")
    return SAMPLES / name


def wait_for(condition, what, seconds=60):
    """Polls until `condition` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def background(*command, **options):
    """A process that is killed when the block ends."""
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def guest(script, out=None, timeout=300, **env):
    """Runs a bash script as root under Debian's kernel with Soft-RoCE, with the tools on PATH.

    What the script writes under $OUT is copied to `out`. A boot takes ten seconds, so tests share them.
    """
    env = {"PATH": f"{BIN}:{BUILD / 'lab'}:{os.environ['PATH']}", "GUEST_TIMEOUT": str(timeout),
           "GUEST_OUT": str(out or ""), **env}
    return run(ROOT / "tests/lab/guest", script, env=env, timeout=timeout + 400, cwd="/")


# Starts a guest script: the device rxe0, whose GID index 1 is 192.0.2.1.
SOFT_ROCE = """
ip link add d0 type dummy && ip addr add 192.0.2.1/24 dev d0 && ip link set d0 up
rdma link add rxe0 type rxe netdev d0
"""

# Defines `keep NAME COMMAND...` in a guest script, which saves the command's output, messages and exit code.
KEEP = """
keep() { "${@:2}" >"$OUT/$1" 2>"$OUT/$1.err"; echo $? >"$OUT/$1.exit"; }
"""


def kept(out, name, exit=0):
    """The JSON that `keep` saved, from a command that must have exited with `exit`."""
    assert int((out / f"{name}.exit").read_text()) == exit, (out / f"{name}.err").read_text()
    return json.loads((out / name).read_text())
