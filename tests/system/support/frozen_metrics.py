"""tests/frozen/metrics.json, from which the manual's list of metrics is made. Each entry names a test that sees it."""

import json
import os
import re

from .frozen import FROZEN
from .metrics import checked_metrics

PATH = FROZEN / "metrics.json"
# The manual gives these by their pattern, and rdmastat explain knows each vendor's counter.
BY_PATTERN = re.compile(r"_hw_|^rdma_owner(_show)?_port_|^node_")


def families_of(text):
    helps, types = (dict(re.findall(rf"^# {word} (\w+) (.*)", text, re.M)) for word in ("HELP", "TYPE"))
    labels = {}
    for sample in checked_metrics(text).samples:
        labels.setdefault(sample.name, set()).update(sample.labels)
    return {
        name: {"type": types[name], "help": helps[name], "labels": sorted(labels[name])}
        for name in labels
        if not BY_PATTERN.search(name)
    }


def assert_as_frozen(command, text, test):
    """The output has all that `test` answers for, and nothing that is new. RDMAKIT_FREEZE=1 adds what is."""
    frozen, printed = json.loads(PATH.read_text()), families_of(text)
    known = frozen.setdefault(command, {})
    if os.environ.get("RDMAKIT_FREEZE"):
        for name, family in printed.items():
            if known.get(name, {"test": test})["test"] == test:
                known[name] = {**family, "test": test}
        rows = (
            f" {json.dumps(key)}: {{\n"
            + ",\n".join(f"  {json.dumps(name)}: {json.dumps(family)}" for name, family in families.items())
            + "\n }"
            for key, families in frozen.items()
        )
        PATH.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    assert printed.keys() <= known.keys(), "something is new: run with RDMAKIT_FREEZE=1 to promise it"
    own = {name: family for name, family in known.items() if family["test"] == test}
    assert own and own == {name: {**printed.get(name, {}), "test": test} for name in own}
