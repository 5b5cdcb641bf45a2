"""ibkv beside ib_send_bw in one guest. Every figure is emulated: Soft-RoCE under QEMU.

It needs two idle cores. Requests and replies stall whenever either guest CPU waits for the host, while each
side of ib_send_bw can send hundreds of messages alone, so other load lowers the ratio severalfold.
"""

import json
import statistics

from support.measure import report
from support.tools import SOFT_ROCE, guest

ROUNDS = 5
DEPTH = 16

# The programs take turns, so that a busy moment weighs on all alike. ib_send_bw's messages have the mean
# size of ibkv's, and its -b rate is the sum of both directions.
SCRIPT = SOFT_ROCE + f"""
ibkv serve 2>/dev/null &
until ibkv bench 127.0.0.1 --ops 1 >/dev/null 2>&1; do sleep 0.2; done
for round in $(seq {ROUNDS}); do
  for batch in 1 32; do
    ibkv bench 127.0.0.1 --depth {DEPTH} --batch $batch --value-size 32,64 --keys 1000 --warmup 0.3 --duration 1.5 \\
      --json --output /run/batch$batch.json || exit
    cat /run/batch$batch.json >>$OUT/batch$batch
  done
  size=$(jq '.passes[0] | (.tx_bytes + .rx_bytes) / .messages | round' /run/batch1.json)
  peer="ib_send_bw -d rxe0 -x 1 -b -F -s $size -t {DEPTH} -D 4 -p $((19000 + round))"
  $peer >/dev/null &
  until ss -Hltn "sport = $((19000 + round))" | grep -q .; do sleep 0.1; done
  $peer 127.0.0.1 | awk -v size=$size '$1 == size {{print $NF * 1e6}}' >>$OUT/peer
  wait $!
done
kill %1
"""


def main(scratch):
    guest(SCRIPT, out=scratch, timeout=600)

    def median(batch, value_size, key):
        runs = map(json.loads, (scratch / f"batch{batch}").read_text().splitlines())
        return statistics.median(one[key] for run in runs for one in run["passes"] if one["value_size"] == value_size)

    peer = statistics.median(map(float, (scratch / "peer").read_text().split()))
    messages = median(1, 32, "messages_per_second")
    report(f"ib_send_bw -b, depth {DEPTH} (emulated)", peer, "msg/s")
    report(f"ibkv, batch 1, depth {DEPTH} (emulated)", messages, "msg/s")
    report("ibkv / ib_send_bw (emulated)", messages / peer, "x", at_least=0.8)
    report("ibkv, batch 32 (emulated)", median(32, 32, "ops_per_second"), "op/s")
    gain = {size: median(32, size, "ops_per_second") / median(1, size, "ops_per_second") for size in (32, 64)}
    report("batch 32 / batch 1, default 32-byte values (emulated)", gain[32], "x", at_least=10)
    report("batch 32 / batch 1, 64-byte values (emulated)", gain[64], "x")
