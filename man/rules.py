"""Rewrites docs/rules.md from the tools' tables of rules, as their explain commands print them.

usage: rules.py [--check] DIRECTORY

DIRECTORY holds the built tools. With --check, nothing is written, and a stale page is an error.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/rules.md"

HEAD = """\
<!-- man/rules.py writes this page from the tools' tables of rules. Change those, and run ./dev generate. -->
# Rules

Each finding comes from a rule. JSON and metrics always give the rule's name, and `check -v` prints it. `explain` adds
why the rule matters, what to do and what [ends its fault](faults.md#when-a-fault-ends):
"""
EXAMPLE = ("ibfabricerr", "explain", "weak_light")


@dataclass(frozen=True)
class Section:
    title: str
    command: tuple[str, ...]
    introduction: str


SECTIONS = (
    Section("Fabric rules", ("ibfabricerr", "explain"),
            "These are the rules of [`ibfabricerr check`](check.md). A finding is a warning unless its rule says "
            "otherwise.\n[Damaged cables](check.md#damaged-cables) says what counts as a small old total."),
    Section("Host rules", ("rdmastat", "explain", "rules"),
            "These are the rules of [`rdmastat check`](host-check.md), and `rdmastat explain RULE` describes each. "
            "A finding is a\nwarning unless its rule says otherwise."),
    Section("Fleet rules", ("rdmastat", "explain", "fleet-rules"),
            "These are the rules of [`rdmastat compare`](fleet.md), which also folds the findings of the host rules. "
            "A finding is a\nwarning unless its rule says otherwise."),
    Section("Workload rules", ("rdmastat", "explain", "workload-rules"),
            "These are the rules of [`rdmans check`](rdmans.md#check), and `rdmastat explain RULE` describes them "
            "too. Most findings\nare critical, and that page lists the exceptions."),
    Section("Probe rules", ("rdmastat", "explain", "probe-rules"),
            "These are the rules of [`rdmaprobe`](rdmaprobe.md). A finding is a warning unless its rule says "
            "otherwise."),
    Section("Triage rules", ("rdmatriage", "explain"),
            "These are the rules of [`rdmatriage`](rdmatriage.md). A finding is critical if it can be the cause and "
            "that is not the job,\nand otherwise a warning or info."),
)


def output_of(directory: Path, tool: str, *arguments: str) -> str:
    return subprocess.check_output([str(directory / tool), *arguments], encoding="utf-8")


def cell(text: str) -> str:
    """A rule's sentences as Markdown, with options, variables and other rules set as code."""
    text = text.removeprefix("In rdmans check: ")
    text = re.sub(r"(?<![\w-])--[a-z-]+|\bNCCL_\w+|\b[a-z]+(?:_[a-z]+)+\b", r"`\g<0>`", text)
    return (text[0].upper() + text[1:]).replace("|", "\\|")


def lines(directory: Path) -> Iterator[str]:
    yield HEAD
    yield from ("```console", "$ " + " ".join(EXAMPLE), output_of(directory, *EXAMPLE).rstrip(), "```")
    for section in SECTIONS:
        yield from ("", f"## {section.title}", "", section.introduction, "")
        yield from ("| Rule | Kind | Ends | Drains | Fires when |", "|---|---|---|---|---|")
        for rule in json.loads(output_of(directory, *section.command, "--json"))["rules"]:
            yield f"| `{rule['rule']}` | `{rule['kind']}` | {rule['ends']} | {rule['drains']} | {cell(rule['fires'])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Rewrites docs/rules.md from the tools' tables of rules.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is stale")
    parser.add_argument("directory", type=Path, help="where the built tools are")
    options = parser.parse_args()
    text = "\n".join(lines(options.directory)) + "\n"
    if not options.check:
        PAGE.write_text(text, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != text:
        sys.exit(f"out of date: {PAGE.name}; run ./dev generate")


if __name__ == "__main__":
    main()
