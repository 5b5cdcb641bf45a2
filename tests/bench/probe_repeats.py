"""How often rdmaprobe is exactly right about planted faults, on Soft-RoCE under QEMU. It takes about an hour."""

from support.measure import report
from support.probes import SCENARIOS, in_lab, mismatch

SHAPES = [(3, 2, 2, 1), (4, 4, 2, 1)]
# The others run once.
REPEATS = dict.fromkeys(["healthy", "busy", "cable", "uplink", "mtu", "two", "killed"], 10)


def main(scratch):
    for shape in SHAPES:
        for name in SCENARIOS:
            out = scratch / f"{name}{shape[0]}"
            out.mkdir()
            runs = [f"{name}{turn}" for turn in range(REPEATS.get(name, 1))]
            in_lab(shape, dict.fromkeys(runs, SCENARIOS[name].script), out, timeout=1200)
            wrong = [text for each in runs if (text := mismatch(out, each, SCENARIOS[name]))]
            title = f"roce-fabric {' '.join(map(str, shape))}, {name} (emulated)"
            report(title, len(runs) - len(wrong), f"right of {len(runs)}", at_least=len(runs))
            for text in wrong:
                print(text, flush=True)
