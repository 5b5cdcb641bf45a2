"""Invented logs of one job on birch01 to birch08, in the shapes of each release of NCCL."""

import re

from .tools import ROOT, run_json

CASES = ROOT / "tests/cases/logs"
# The cause and the hosts to drain.
STORIES = {
    "port-error": ("network", ["birch05"]),
    "silent-peer": ("network", ["birch02"]),
    "two-accusers": ("network", []),
    "rank-died": ("job", []),
    "adapter-missing": ("host", ["birch03"]),
    "watchdog-only": ("unknown", []),
    "healthy": ("none", []),
}
EXITS = {"network": 1, "host": 1, "configuration": 1, "job": 0, "none": 0, "unknown": 4}
GIDS = "localGid ::ffff:10.0.0.{own} remoteGids::ffff:10.0.0.{far}"
NAMED = "from peer {peer} with status=IBV_WC_RETRY_EXC_ERR(12) opcode=UNKNOWN_OPCODE(65386)"
# Each release's failed completion, and its event of a port.
RELEASES = {
    "2.8": (
        "NET/IB : Got completion with error 12, opcode 32611, len 0, vendor err 129",
        "NET/IB : Got async event : port error",
    ),
    "2.14": (
        "NET/IB : Got completion from peer {peer} with error 12, opcode 129, len 5, vendor err 129",
        "NET/IB : Got async event : port error",
    ),
    "2.18": (
        (
            "NET/IB : Got completion from peer {peer} with error 12, opcode 0, len 0, vendor err 129 (Recv) "
            "localGid ::ffff:10.0.0.{own} remoteGid ::ffff:10.0.0.{far}"
        ),
        "NET/IB : Got async event : port error",
    ),
    "2.21": (
        "NET/IB : Got completion from peer {peer} with status=12 opcode=0 len=0 vendor err 129 (Send) " + GIDS,
        "NET/IB : {device}:1 Got async event : port error",
    ),
    "2.23": (
        "NET/IB: Got completion from peer {peer} with status=12 opcode=0 len=0 vendor err 129 (Recv) hca {device}",
        "NET/IB : {device}:1 Got async error event: port error",
    ),
    "2.28": (
        "NET/IB: Got completion " + NAMED + " reqSize=0 vendor_err=129 req_type=Recv " + GIDS + " hca {device}",
        "NET/IB : {device}:1 Got non-fatal async event: port error(10)",
    ),
    "2.30": (
        "NET/IB: Got completion " + NAMED + " vendor_err=129  hca {device}",
        "NET/IB : {device}:1 Got non-fatal async event: port error(10)",
    ),
}


def story(name):
    return (CASES / f"{name}.log").read_text()


def as_printed_by(release, text):
    completion, event = RELEASES[release]
    text = re.sub(
        r"(birch0(\d).* WARN )NET/IB: Got completion from peer (\S+\.1(\d)<\d+>) .* hca (\w+)",
        lambda found: found[1] + completion.format(own=found[2], peer=found[3], far=found[4], device=found[5]),
        text,
    )
    text = re.sub(r"NET/IB : (\w+):1 Got async.*", lambda found: event.format(device=found[1]), text)
    minor = int(release.split(".")[1])
    if minor < 24:
        text = text.replace("Bootstrap: Using ", "Bootstrap : Using [0]" if minor < 10 else "Bootstrap : Using ")
    if minor < 26:
        text = re.sub(r"^\[2026[^]]*\] ", "", text, flags=re.M)
    return text.replace(" NCCL WARN", " (ncclIbTest) NCCL WARN") if minor >= 30 else text


def warning(host, text, time="2026-01-05 02:05:42"):
    return f"[{time}] {host}:4100:4300 [0] transport/net_ib.cc:2451 NCCL WARN {text}\n"


def timeout(host, peer, status=12, **when):
    """The peer is a name, or the number of a birch."""
    peer = f"192.0.2.{10 + peer}" if isinstance(peer, int) else peer
    return warning(
        host,
        (
            f"NET/IB: Got completion from peer {peer}<41003> with status={status} opcode=0 len=0 "
            "vendor err 129 (Recv) hca mlx5_0"
        ),
        **when,
    )


def triage(text, *options, zone="UTC", exit=None, **more):
    """The report on a log."""
    env = {"TZ": zone, "RDMAKIT_HISTORY": "/nonexistent", **more.pop("env", {})}
    return run_json("rdmatriage", "-", *options, input=text, env=env, exit=exit or (0, 1, 4), **more)


def verdict(text, *options, **more):
    report = triage(text, *options, **more)
    return report["cause"], report["drain"]
