"""The probe's verdicts on a simulated cluster, and its load beside ib_write_bw on Soft-RoCE under QEMU."""

import json
import statistics
import subprocess

from support.measure import report
from support.probes import in_lab
from support.tools import BUILD

TRIALS = 50
LOAD = r"""
for round in 1 2 3; do
  probe load$round --load --duration 8
  peer="ib_write_bw -x 1 -F --report_gbits -D 4 -f 1 -p $((19000 + round))"
  $peer -d h1r0 >/dev/null &
  until ss -Hltn "sport = $((19000 + round))" | grep -q .; do sleep 0.1; done
  $peer -d h0r0 127.0.0.1 | awk '$1 == 65536 {print $4}' >>$OUT/peer
  wait $!
done
"""


def main(scratch):
    for noise in (1e-4, 1e-3):
        score = json.loads(subprocess.check_output([BUILD / "lab/simulate_probes", str(TRIALS), str(noise)]))
        title = f"1,024 hosts, {score['faults']} faults, noise {noise:.2%} (simulated)"
        report(f"{title}: precision", 100 * score["right"] / score["findings"], "%", at_least=98)
        report(f"{title}: recall", 100 * score["named"] / score["faults"], "%", at_least=99)
        report(f"{title}: exact", 100 * score["exact"] / score["faults"], "%", at_least=96)
        report(f"{title}: verdict", score["seconds"], "s", at_most=2)

    in_lab((1, 1, 2, 1), {"load": LOAD}, scratch, timeout=300)
    ours = statistics.median(
        json.loads((scratch / f"load{round}").read_text())["adapters"][0]["tx_gbps"] for round in (1, 2, 3)
    )
    theirs = statistics.median(map(float, (scratch / "peer").read_text().split()))
    report("--load (emulated)", 1000 * ours, "Mb/s")
    report("--load against ib_write_bw (emulated)", ours / theirs, "x", at_least=0.9)
