"""rdmatriage on 500 MB of invented log, beside grep for the same markers."""

import random
import re
import subprocess

from support.logs import story, timeout
from support.measure import median_seconds, peak_megabytes, report
from support.tools import BIN, ROOT


def markers():
    """Those of the tool's table, in grep's spelling."""
    table = (ROOT / "libcore/source/logs/shapes.cpp").read_text()
    literal = r'R"\((.*?)\)"|"((?:[^"\\]|\\.)*)"'
    found = [
        "".join(raw or plain.replace("\\\\", "\\") for raw, plain in re.findall(literal, pieces))
        for pieces in re.findall(r'\{Sign::\w+,\s*((?:(?:R"\(.*?\)"|"(?:[^"\\]|\\.)*")\s*)+)', table)
    ]
    text = re.sub(r"\(\?(?::|P<\w+>)", "(", "\n".join(found))
    return (
        re.sub(
            r"\[[^]]*\]",
            lambda part: part[0].replace(r"\d", "0-9").replace(r"\w", "[:alnum:]_"),
            text.replace(r"\[", r"\x5b"),
        )
        .replace(r"\d", "[0-9]")
        .replace(r"\x5b", r"\[")
    )


def training(chance, number):
    rank = chance.randrange(8)
    if number % 1000 == 0:
        return f"birch0{rank + 1}:41:42 [0] NCCL INFO comm {number:#x} rank {rank} nranks 8 cudaDev 0 - Init COMPLETE\n"
    if number % 3 == 0:
        return (
            f"birch0{rank + 1}:41:42 [0] NCCL INFO AllReduce: opCount {number:x} sendbuff 0x7f{number:08x} count 4096\n"
        )
    return f"[rank{rank}]: 2026-01-05 01:{number % 60:02}:07 step {number} loss {chance.random():.5f} tokens/s 41234\n"


def flood(chance, number):
    """Every line is a failure, and no two are the same."""
    return timeout(f"birch0{chance.randrange(8) + 1}", 2, status=5).replace("len=0", f"len={number}")


def write_log(path, line, megabytes):
    chance, number = random.Random(1), 0
    with open(path, "w") as log:
        log.write(story("healthy"))
        while log.tell() < megabytes * 1e6:
            log.write("".join(line(chance, number + each) for each in range(10_000)))
            number += 10_000
        log.write(story("port-error").removeprefix(story("healthy")))


def main(scratch):
    log = scratch / "job.log"
    (scratch / "markers").write_text(markers())

    def ours():
        assert subprocess.run([BIN / "rdmatriage", "--print-hosts", log], capture_output=True).stdout == b"birch05\n"

    def theirs():
        assert int(subprocess.check_output(["grep", "-cEf", scratch / "markers", log], env={"LC_ALL": "C"})) > 30

    for title, line in (("training", training), ("only failures", flood)):
        for megabytes in (50, 500):
            write_log(log, line, megabytes)
            report(f"{megabytes} MB, {title}: peak memory", peak_megabytes(BIN / "rdmatriage", log), "MB", at_most=100)
        own, peers = median_seconds(ours, theirs, rounds=3)
        report(f"500 MB, {title}", own, "s")
        report(f"500 MB, {title}, against grep -cE", own / peers, "x", at_most=3)
