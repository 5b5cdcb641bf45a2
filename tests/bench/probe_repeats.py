"""How often rdmaprobe is exactly right about planted faults, on Soft-RoCE under QEMU. It takes about 40 minutes."""

from support.measure import report
from support.probes import SCENARIOS, in_lab, mismatch

SHAPES = [(3, 2, 2, 1), (4, 4, 2, 1)]
NAMES = ["healthy", "busy", "cable", "uplink", "mtu", "two", "killed"]
REPEATS = 10


def main(scratch):
    for shape in SHAPES:
        for name in NAMES:
            out = scratch / f"{name}{shape[0]}"
            out.mkdir()
            runs = [f"{name}{turn}" for turn in range(REPEATS)]
            in_lab(shape, dict.fromkeys(runs, SCENARIOS[name].script), out, timeout=1200)
            wrong = [text for each in runs if (text := mismatch(out, each, SCENARIOS[name]))]
            title = f"roce-fabric {' '.join(map(str, shape))}, {name} (emulated)"
            report(title, REPEATS - len(wrong), f"right of {REPEATS}", at_least=REPEATS)
            for text in wrong:
                print(text, flush=True)
