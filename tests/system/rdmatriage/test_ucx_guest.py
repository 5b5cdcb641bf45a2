"""A real failure of Debian's UCX on Soft-RoCE."""

from support.logs import triage, verdict
from support.tools import SOFT_ROCE, guest

# Its higher layer never connects on this kernel, so the transport is driven directly. Now and then the client
# hangs without any error, and there is no log to read, so the failure is staged again.
SCRIPT = r"""
hostname elm1
export UCX_IB_GID_INDEX=1 UCX_RC_TIMEOUT=50ms UCX_RC_RETRY_COUNT=2 UCX_HANDLE_ERRORS=none
sent() { cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts; }
for port in 7100 7101 7102 7103; do
  enough=$(($(sent) + 500))
  ucx_perftest -p $port >/dev/null & server=$!
  until ss -Hltn | grep -q $port; do sleep 0.1; done
  timeout -s KILL 25 ucx_perftest 127.0.0.1 -p $port -t put_bw -x rc_verbs -d rxe0:1 -D zcopy -s 4096 -n 100000000 \
    >/tmp/log 2>&1 & client=$!
  until [ "$(sent)" -gt $enough ] || ! kill -0 $client; do sleep 0.1; done
  kill -9 $server
  wait $server $client
  grep -qi retry /tmp/log && break
done
cat /tmp/log
"""


def test_a_peer_that_vanishes_is_named_by_its_gid_and_nobody_is_drained():
    log = guest(SOFT_ROCE + SCRIPT, timeout=200).stdout
    report = triage(log, exit=1)
    assert (report["findings"][0]["rule"], report["drain"]) == ("silent_path", [])
    assert "192.0.2.1 <-> elm1" in report["verdict"]
    assert verdict("srun: error: elm2: task 1: Killed\n" + log) == ("job", [])
