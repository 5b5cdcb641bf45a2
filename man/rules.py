"""Rewrites docs/rules.md from the tools' tables of rules, as their explain commands print them.

usage: rules.py [--check] DIRECTORY

DIRECTORY holds the built tools. With --check, nothing is written, and a stale page is an error.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pages import generate, heading, output_of, table

INTRODUCTION = """\
Each finding comes from a rule. JSON and metrics always give the rule's name, and `check -v` prints it. `explain` adds
why the rule matters, what to do and what [ends its fault](faults.md#when-a-fault-ends). The column Drains says whether
a warning or a critical finding takes its host out of service. Info never does.
"""
EXAMPLE = ("ibfabricerr", "explain", "strong_light")


@dataclass(frozen=True)
class Section:
    title: str
    command: tuple[str, ...]
    introduction: str


SECTIONS = (
    Section("Fabric rules", ("ibfabricerr", "explain"),
            "These are the rules of [`ibfabricerr check`](fabric.md). A finding is a warning unless its rule says "
            "otherwise."),
    Section("Host rules", ("rdmastat", "explain", "rules"),
            "These are the rules of [`rdmastat check`](gate.md#check-a-host), and `rdmastat explain RULE` describes "
            "each. A finding is a warning unless its rule says otherwise."),
    Section("Fleet rules", ("rdmastat", "explain", "fleet-rules"),
            "These are the rules of [`rdmastat compare`](accept.md#compare-the-hosts), which also folds the findings "
            "of the host rules. A finding is a warning unless its rule says otherwise."),
    Section("Workload rules", ("rdmastat", "explain", "workload-rules"),
            "These are the rules of [`rdmans check`](gate.md#why-a-pod-or-a-job-cannot-use-rdma), and `rdmastat "
            "explain RULE` describes them too. Most findings are critical."),
    Section("Probe rules", ("rdmastat", "explain", "probe-rules"),
            "These are the rules of [`rdmaprobe`](accept.md#load-every-link). A finding is a warning unless its rule "
            "says otherwise."),
    Section("Triage rules", ("rdmatriage", "explain"),
            "These are the rules of [`rdmatriage`](job.md). A finding is critical if it can be the cause and that is "
            "not the job, and otherwise a warning or info."),
)


def marked_up(text: str) -> str:
    """A rule's sentences as Markdown, with options, variables and other rules set as code."""
    text = text.removeprefix("In rdmans check: ")
    text = re.sub(r"(?<![\w-])--[a-z-]+|\bNCCL_\w+|\b[a-z]+(?:_[a-z]+)+\b", r"`\g<0>`", text)
    return text if text.startswith("rdma") else text[0].upper() + text[1:]


def lines(directory: Path) -> Iterator[str]:
    yield from heading("Rules", "the tools' tables of rules", INTRODUCTION)
    yield from ("", "```console", "$ " + " ".join(EXAMPLE), output_of(directory, *EXAMPLE).rstrip(), "```")
    for section in SECTIONS:
        rules = json.loads(output_of(directory, *section.command, "--json"))["rules"]
        rows = [
            (f"`{rule['rule']}`", f"`{rule['kind']}`", rule["ends"], rule["drains"], marked_up(rule["fires"]))
            for rule in rules
        ]
        yield from ("", f"## {section.title}", "", section.introduction, "")
        yield from table(("Rule", "Kind", "Ends", "Drains", "Fires when"), rows)
        for rule in (rule for rule in rules if rule["method"]):
            yield from ("", f"### How {rule['rule']} decides", "", marked_up(rule["method"]).replace("\n", "\n\n"))


if __name__ == "__main__":
    generate({"rules.md": lines})
