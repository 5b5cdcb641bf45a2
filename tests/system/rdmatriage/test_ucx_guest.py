"""A real failure of Debian's UCX on Soft-RoCE."""

from support.logs import triage, verdict
from support.tools import SOFT_ROCE, guest

# Its higher layer never connects on this kernel, so the transport is driven directly.
SCRIPT = r"""
hostname elm1
export UCX_IB_GID_INDEX=1 UCX_RC_TIMEOUT=50ms UCX_RC_RETRY_COUNT=2 UCX_HANDLE_ERRORS=none
ucx_perftest -p 7100 >/dev/null & server=$!
until ss -Hltn | grep -q 7100; do sleep 0.1; done
ucx_perftest 127.0.0.1 -p 7100 -t put_bw -x rc_verbs -d rxe0:1 -D zcopy -s 4096 -n 100000000 2>&1 & client=$!
until [ "$(cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts)" -gt 500 ]; do sleep 0.1; done
kill -9 $server
wait $server $client || true
"""


def test_a_peer_that_vanishes_is_named_by_its_gid_and_nobody_is_drained():
    log = guest(SOFT_ROCE + SCRIPT, timeout=200).stdout
    report = triage(log, exit=1)
    assert (report["findings"][0]["rule"], report["drain"]) == ("silent_path", [])
    assert "192.0.2.1 <-> elm1" in report["verdict"]
    assert verdict("srun: error: elm2: task 1: Killed\n" + log) == ("job", [])
