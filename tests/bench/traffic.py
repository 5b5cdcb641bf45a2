"""ibtraffic: accuracy, cost and beat (simulated: a sysroot on disk, and ibsim under madlag)."""

import json
import multiprocessing
import os
import subprocess
import time

from support.fabric import Fabric, fat_tree
from support.measure import peak_megabytes, report
from support.sysfs import Sysfs
from support.tools import BIN, run

BYTES_PER_SECOND = 10e9


def drive(path):
    """Keeps a counter at a value that rises at a known rate."""
    file, start = os.open(path, os.O_WRONLY), time.monotonic()
    while True:
        os.pwrite(file, b"%020d\n" % int(10**12 + (time.monotonic() - start) * BYTES_PER_SECOND / 4), 0)
        time.sleep(0.0001)


def accuracy(host, device):
    driver = multiprocessing.Process(target=drive, args=(device.port() / "counters/port_xmit_data",))
    driver.start()
    try:
        time.sleep(0.2)
        for interval, count, target in ((1, 5, 1), (0.1, 30, 5)):
            lines = run("ibtraffic", "--sysroot", host, device.name, "-i", interval, "--count", count, "--json").stdout
            rates = [json.loads(line)["ports"][0]["tx_bytes_per_second"] for line in lines.splitlines()]
            report(f"-i {interval}: worst error of {count} intervals", 100 * max(abs(rate / BYTES_PER_SECOND - 1) for rate in rates), "%", at_most=target)
    finally:
        driver.kill()


def cost(host):
    start = time.monotonic()
    process = subprocess.Popen([BIN / "ibtraffic", "--sysroot", str(host), "-i", "0.1", "--count", "100"], stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    report("-i 0.1 on 9 adapters: share of a core", 100 * (usage.ru_utime + usage.ru_stime) / (time.monotonic() - start), "%", at_most=1)
    few, many = (peak_megabytes(BIN / "ibtraffic", "--sysroot", host, "-i", 0.001, "--count", count) for count in (100, 10_000))
    report("peak memory after 100 intervals", few, "MB")
    report("  ratio after 10,000", many / few, at_most=1.1)


def beat(fabric):
    result, sent = fabric.audit("ibtraffic", "fabric", "-i", 1, "--count", 10, "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    report("fabric -i 1: fewest ports with a rate", min(sum(row["tx_bytes"] is not None for row in line["ports"]) for line in lines), at_least=3600)
    report("  worst distance of an interval from 1 s", 1000 * max(abs(line["seconds"] - 1) for line in lines), "ms", at_most=50)
    report("  Set MADs", sent["sets"], at_most=0)


def main(scratch):
    host = Sysfs(scratch / "host")
    devices = host.add_gpu_node(adapters=9)
    accuracy(host, devices[0])
    cost(host)
    with Fabric(scratch / "fabric", fat_tree()) as fabric:
        beat(fabric)
