"""How soon ibfabricerr refuses input past each limit, under a 256 MB cap."""

from support.measure import median_seconds, report
from support.oversized import PAST_A_LIMIT, refusal


def main(scratch):
    for case in PAST_A_LIMIT:
        report(case, *median_seconds(refusal(case, scratch), rounds=3), "s", at_most=1)
