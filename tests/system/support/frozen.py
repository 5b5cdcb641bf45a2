"""Examples from a release, which every later one must still honour."""

from .tools import ROOT

FROZEN = ROOT / "tests/frozen"


def assert_still_holds(frozen, now):
    """Later releases may add keys and reword sentences, but change nothing else."""
    if isinstance(frozen, dict):
        for key in frozen.keys() - {"error", "evidence", "advice"}:
            assert_still_holds(frozen[key], now[key])
    elif isinstance(frozen, list):
        for pair in zip(frozen, now, strict=True):
            assert_still_holds(*pair)
    else:
        assert frozen == now
