"""Measuring for ./dev bench. Tests never time anything."""

import os
import statistics
import subprocess
import tempfile
import time


def median_seconds(*actions, rounds=7):
    """Each action's median wall time. They take turns, so that a busy moment weighs on all alike."""
    times = [[] for _ in actions]
    for _ in range(rounds):
        for action, taken in zip(actions, times):
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def peak_megabytes(*command, env=None, cwd=None):
    """A command's largest resident set."""
    with tempfile.NamedTemporaryFile("r") as result:
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", result.name, *map(str, command)], cwd=cwd,
                       env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return int(result.read().split()[-1]) * 1024 / 1e6


def report(what, value, unit="", at_most=None, at_least=None):
    """Prints one figure, and how it stands against its target."""
    verdict = ""
    if at_most is not None:
        verdict = f"target <= {at_most}: {'met' if value <= at_most else 'MISSED'}"
    elif at_least is not None:
        verdict = f"target >= {at_least}: {'met' if value >= at_least else 'MISSED'}"
    number = f"{value:,.0f}" if isinstance(value, int) or value >= 1000 else f"{value:.3g}"
    print(f"  {what:<62} {number:>9} {unit:<6} {verdict}".rstrip(), flush=True)
