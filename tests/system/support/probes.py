"""rdmaprobe on a routed network of Soft-RoCE adapters in the guest, and the faults that it must name there."""

import json
from dataclasses import dataclass

from .tools import ROOT, guest

# `probe NAME OPTION...` runs a rank for each host, and keeps the leader's report. $MEANWHILE runs beside them.
# $FORMAT is the report's.
PRELUDE = r"""
export RDMAPROBE_TOKEN=only-for-this-guest
on() { ip netns exec "$@"; }
spoil() { on "$1" tc qdisc add dev "$2" root "${@:3}"; }
mend() { on "$1" tc qdisc del dev "$2" root; }
rank() { exec rdmaprobe --leader 127.0.0.1:7000 --rank "$1" --ranks "$HOSTS" --name "h$1" -d "h$1r*" "${@:2}"; }
probe() {
  local host
  ranks=()
  for ((host = 1; host < HOSTS; host++)); do rank $host "${@:2}" 2>>"$OUT/$1.ranks" & ranks[host]=$!; done
  rank 0 "${@:2}" --format "${FORMAT:-json}" >"$OUT/$1" 2>"$OUT/$1.err" & ranks[0]=$!
  eval "${MEANWHILE:-}"
  wait "${ranks[0]}"; echo $? >"$OUT/$1.exit"
  wait "${ranks[@]}" 2>/dev/null
}
sent() { cat /sys/class/net/eh1r0/statistics/tx_packets; }
once_probing() {
  local start=$(sent)
  for _ in {1..300}; do [ "$(sent)" -lt $((start + 200)) ] || break; sleep 0.1; done
}
"""


@dataclass
class Scenario:
    """`RUN` in the script stands for the probe. Each finding is its rule, its hosts, and an address among its ends."""

    script: str
    findings: list
    exit: int = 1


def uplink(leaf, spine):
    """The address of the spine's end."""
    return f"198.19.{leaf}.{4 * spine + 2}"


SCENARIOS = {
    "healthy": Scenario("RUN", [], 0),
    "busy": Scenario(
        "busy=(); for n in 1 2 3 4; do while :; do :; done & busy+=($!); done; RUN; kill ${busy[@]}", [], 0
    ),
    "cable": Scenario("spoil leaf0 h1r0 netem loss 10%; RUN; mend leaf0 h1r0", [("lossy_adapter", ["h1"], None)]),
    "uplink": Scenario("spoil leaf1 spine0 netem loss 10%; RUN; mend leaf1 spine0", [("lossy_link", [], uplink(1, 0))]),
    "mtu": Scenario(
        "ip -n leaf0 link set spine1 mtu 1500; RUN; ip -n leaf0 link set spine1 mtu 4200; ip route flush cache",
        [("drops_large", [], uplink(0, 1))],
    ),
    "two": Scenario(
        "spoil leaf0 h1r0 netem loss 10%; spoil spine1 leaf2 netem loss 10%; RUN; mend leaf0 h1r0; mend spine1 leaf2",
        [("lossy_adapter", ["h1"], None), ("lossy_link", [], uplink(2, 1))],
    ),
    "killed": Scenario("MEANWHILE='once_probing; kill -9 ${ranks[3]}' RUN", [("rank_absent", [], None)], 4),
    "paused": Scenario("MEANWHILE='once_probing; kill -STOP ${ranks[3]}; sleep 6; kill -CONT ${ranks[3]}' RUN", [], 0),
    "dead": Scenario("spoil spine0 leaf1 netem loss 100%; RUN; mend spine0 leaf1", [("lossy_link", [], None)]),
    "slow": Scenario(
        "spoil leaf1 spine0 netem delay 200ms limit 10000; RUN; mend leaf1 spine0", [("slow_path", [], uplink(1, 0))]
    ),
    "mtu_both_ways": Scenario(
        (
            "ip -n spine1 link set leaf0 mtu 1500; ip -n leaf0 link set spine1 mtu 1500; RUN; "
            "ip -n spine1 link set leaf0 mtu 4200; ip -n leaf0 link set spine1 mtu 4200; ip route flush cache"
        ),
        [("drops_large", [], uplink(0, 1))],
    ),
    "load": Scenario("RUN --load", [], 0),
    "slow_adapter": Scenario(
        "spoil leaf0 h1r0 tbf rate 10mbit burst 64k limit 200m; RUN --load; mend leaf0 h1r0",
        [("slow_adapter", ["h1"], None)],
    ),
}


def in_lab(shape, scripts, out, timeout=600):
    """Runs {name: script} on one network of (leaves, spines, hosts per leaf, rails)."""
    runs = "\n".join(script.replace("RUN", f"probe {name}") for name, script in scripts.items())
    guest(
        (
            f"{ROOT}/tests/lab/roce-fabric {' '.join(map(str, shape))} ||"
            f" exit\nHOSTS={shape[0] * shape[2]}\n{PRELUDE}\n{runs}\ntrue"
        ),
        out,
        timeout=timeout,
    )


def mismatch(out, name, scenario):
    """None if the run went as the scenario says."""
    status, text = int((out / f"{name}.exit").read_text()), (out / name).read_text()
    findings = json.loads(text)["findings"] if text else []
    wanted = {address for _, _, address in scenario.findings}
    found = [
        (
            each["rule"],
            each["hosts"],
            next((end["address"] for end in each["ends"] if end.get("address") in wanted - {None}), None),
        )
        for each in findings
    ]
    is_exact = all(each["members"] == [] for each in findings)
    if status == scenario.exit and is_exact and sorted(found, key=str) == sorted(scenario.findings, key=str):
        return None
    return (
        f"exit {status}: {[(each['rule'], each['evidence']) for each in findings]} {(out / f'{name}.err').read_text()}"
    )
