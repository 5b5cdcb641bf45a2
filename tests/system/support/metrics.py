"""Reading metrics, and judging them with the programs that will consume them."""

import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

from prometheus_client.openmetrics.parser import text_string_to_metric_families as openmetrics_families
from prometheus_client.parser import text_string_to_metric_families as prometheus_families

from .tools import background, free_port, run, wait_for


class Metrics:
    def __init__(self, text, families=prometheus_families):
        self.samples = [sample for family in families(text) for sample in family.samples]
        series = [(sample.name, tuple(sorted(sample.labels.items()))) for sample in self.samples]
        self.series = set(series)
        assert len(self.series) == len(series), "a series appears twice"
        self.names = {sample.name for sample in self.samples}

    def find(self, metric, /, **labels):
        return [sample for sample in self.samples if sample.name == metric
                and all(sample.labels.get(label) == str(value) for label, value in labels.items())]

    def value(self, metric, /, **labels):
        """The value of the one matching sample, or None if there is none."""
        found = self.find(metric, **labels)
        assert len(found) <= 1, found[:3]
        return found[0].value if found else None


def checked_metrics(text):
    """Prometheus text that promtool accepts."""
    run("promtool", "check", "metrics", input=text)
    return Metrics(text)


def checked_openmetrics(text):
    return Metrics(text, openmetrics_families)


def fetch(url):
    """The body of a loopback URL, or None while nothing answers there."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
            return response.read().decode()
    except (urllib.error.URLError, ConnectionError):
        return None


@contextmanager
def node_exporter(*flags):
    """The real node_exporter on loopback, with only the collectors that `flags` enable. Yields its address."""
    address = f"127.0.0.1:{free_port()}"
    with background("prometheus-node-exporter", f"--web.listen-address={address}", "--collector.disable-defaults",
                    "--web.disable-exporter-metrics", *flags, stderr=subprocess.DEVNULL):
        wait_for(lambda: fetch(f"http://{address}/"), "node_exporter")
        yield address


def textfile_exporter(directory):
    return node_exporter("--collector.textfile", f"--collector.textfile.directory={directory}")


def assert_served_whole(directory):
    """node_exporter serves every series of every file in a textfile directory."""
    with textfile_exporter(directory) as address:
        served = Metrics(fetch(f"http://{address}/metrics"))
    assert served.value("node_textfile_scrape_error") == 0
    written = Metrics("".join(path.read_text() for path in sorted(directory.glob("*.prom"))))

    def without_empty_labels(series):
        return {(name, tuple(label for label in labels if label[1])) for name, labels in series}

    assert written.series and not without_empty_labels(written.series) - without_empty_labels(served.series)
