"""Rewrites the manual's lists of columns, JSON keys and metrics.

usage: reference.py [--check] DIRECTORY

DIRECTORY holds the built tools, which describe their columns. tests/frozen has the keys and metrics that the tests see
them print. A key that is no column has its meaning in json_keys.tsv.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pages import ROOT, generate, heading, output_of, table

TOOLS = ("rdmatriage", "ibfabricerr", "rdmastat", "rdmaprobe", "rdmans", "ibtraffic", "ibkv")
EVERY_TOOL = "Every tool"
HEAD = ("schema", "host", "time", "complete")
MEASUREMENTS = "The names of measurements"

COLUMNS = """\
`-o` and `--sort` take these names, and `--list-columns` prints them. Some tables count errors: `ERRORS` is the total
since the counters were last cleared, `ERR` in a path is their sum or rise, and `NEW ERR` is their rise in one interval.
"""
KEYS = """\
`--json` prints one object on one line. A value that could not be read is null, or absent from a map of counters, and
is never 0. An *end* is one end of a cable, or another place.
"""
METRICS = """\
Each command has a prefix of its own, so all their files can share one directory. Labels that have no value are left
out. The tables give the usual ones, and these come on top:

- A finding has the labels of its first two ends. An open fault adds `fault` and `since`, and all but the worst finding
  at a place add `secondary`. A fault that is waiting or proving has the severity `info`.
- With several subnets, a fabric's findings, subnet managers and `ibfabric_port_info` have `subnet`.
- An owner has `container`, `pod`, `namespace` and `job` where they apply. Prometheus renames the last to
  `exported_job`, unless the scrape has `honor_labels`.

A fabric's counters have only `guid` and `port`, so that renaming a node breaks no series. For names, append
`* on (instance, guid, port) group_left (name, peer_name) ibfabric_port_info` to a query. `record --textfile-dir`
writes the metrics of `check` and `sweep`, and with `--phy` those of `phy` and `nodes`.

| These go by a pattern | Meaning |
|---|---|
| `rdma_port_hw_NAME_total`, `rdma_device_hw_NAME_total` | Each counter in `hw_counters/`, as `rdmastat explain` tells |
| `rdma_port_hw_NAME`, `rdma_device_hw_NAME` | Each gauge there, such as `active_qps` |
| `rdma_port_hw_lifespan_seconds`, `rdma_device_hw_lifespan_seconds` | How long the kernel reuses a reading |
| `rdma_port_ext_NAME_total`, `rdma_port_other_NAME_total` | Those in `counters_ext/`, and unknown ones in `counters/` |
| `rdma_owner_port_NAME`, `rdma_owner_show_port_NAME` | Each `rdma_port_NAME`, where one owner has the device alone |
| `PREFIX_scrape_ok` | 1 if everything answered, and 0 if the run failed or was incomplete |
| `PREFIX_scrape_problems` | How many problems there were |
| `PREFIX_scrape_duration_seconds` | How long the run took |

NAME is the native name in lower case with underscores. A word that promtool takes for a unit or a type is joined to the
one before, so `wait_ms` becomes `waitms`. Where NAME differs from the native name, the label `counter` holds that.
"""


def frozen(name: str) -> Any:
    return json.loads((ROOT / "tests/frozen" / name).read_text(encoding="utf-8"))


def commands_of(directory: Path, tool: str) -> Any:
    return json.loads(output_of(directory, tool, "--describe"))["commands"]


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def columns_page(directory: Path) -> Iterator[str]:
    yield from heading("Columns", "the tools' tables of fields", COLUMNS)
    for tool in TOOLS:
        takers: dict[tuple[tuple[str, str], ...], list[str]] = {}
        for command in commands_of(directory, tool):
            rows = tuple((f"`{column['name']}`", column["help"]) for column in command["columns"])
            if rows:
                takers.setdefault(rows, []).append(command["name"])
        for rows, names in takers.items():
            yield from ("", f"## {tool} {', '.join(names)}", "", *table(("Column", "Meaning"), rows))


def shape_of(paths: list[str]) -> str:
    """Dotted paths as a tree, such as: ports {name, peer {guid}}."""
    children: dict[str, list[str]] = {}
    for key, _, rest in (path.partition(".") for path in paths):
        children.setdefault(key, []).extend([rest] if rest else [])
    return ", ".join(f"{key} {{{shape_of(inner)}}}" if inner else key for key, inner in children.items())


def keys_page(directory: Path) -> Iterator[str]:
    yield from heading("JSON keys", "the tools' output, their tables of fields and `man/json_keys.tsv`", KEYS)
    with (ROOT / "man/json_keys.tsv").open(encoding="utf-8") as file:
        declared = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    interface = frozen("interface.json")
    common = {key for row in declared if row["tool"] == EVERY_TOOL for key in re.findall(r"`(\w+)`", row["meaning"])}
    for tool in (EVERY_TOOL, *TOOLS):
        sections: dict[str, list[tuple[str, str, str]]] = {"": []}
        for row in (row for row in declared if row["tool"] == tool):
            sections.setdefault(row["section"], []).append((code(row["keys"].split()), row["in"], row["meaning"]))
        # A measurement or a problem may share its name with a column.
        general = (row for row in declared if row["section"] != MEASUREMENTS and row["in"] != "A problem")
        told = {key for row in general if row["tool"] in (tool, EVERY_TOOL) for key in row["keys"].split()}
        told |= common
        shapes = []
        takers: dict[tuple[str, str], list[str]] = {}
        for command in commands_of(directory, tool) if tool in TOOLS else []:
            paths = interface[f"{tool} {command['name']}"]["json"]
            if paths:
                shapes.append((f"`{command['name']}`", shape_of([path for path in paths if path not in HEAD])))
            keys = {path.rpartition(".")[2] for path in paths} - told
            for column in command["columns"]:
                if column["is_key"] and column["name"] in keys:
                    takers.setdefault((column["name"], column["help"]), []).append(command["name"])
        sections[""] += [(f"`{key}`", ", ".join(names), meaning) for (key, meaning), names in takers.items()]
        yield from ("", f"## {tool}")
        if shapes:
            yield from ("", *table(("Command", "Adds these keys, nested as shown"), shapes))
        for title, rows in sections.items():
            yield from ("", f"### {title}") if title else ()
            yield from ("", *table(("Key", "In", "Meaning"), rows))


def metrics_page(_: Path) -> Iterator[str]:
    yield from heading("Metrics", "the help texts that the tools print with them", METRICS)
    for command, families in sorted(frozen("metrics.json").items(), key=lambda item: TOOLS.index(item[0].split()[0])):
        prefixes = [name.removesuffix("_scrape_ok") for name in families if name.endswith("_scrape_ok")]
        rows = [
            (f"`{name}`", family["type"], code(family["labels"]), family["help"])
            for name, family in families.items()
            if "_scrape_" not in name
        ]
        yield from ("", f"## {command}", "", f"The prefix of its scrape gauges is {code(prefixes)}.")
        yield from ("", *table(("Metric", "Type", "Labels", "Meaning"), rows))


if __name__ == "__main__":
    generate({"columns.md": columns_page, "json.md": keys_page, "metrics.md": metrics_page})
