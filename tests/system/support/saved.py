"""Saved files for tests: the cases, and ways to read and change them."""

import json
import re

from .tools import ROOT, run

CASES = ROOT / "tests/cases/files"
IBDIAGNET = ROOT / "tests/cases/ibdiagnet"


def read(command, text, *options, exit=0):
    """Gives ibfabricerr the text as its file. Returns the report and the messages."""
    result = run("ibfabricerr", command, "--json", "--from-file", "-", *options, input=text, exit=exit)
    return json.loads(result.stdout), result.stderr


def refusal_of(text):
    result = run("ibfabricerr", "sweep", "--from-file", "-", input=text, exit=2)
    assert result.stdout == ""
    return result.stderr


def cables(report):
    """What every topology format knows of each cable."""
    return sorted((sorted((end["name"], end["port"], end["lid"]) for end in link["ends"]), link["width"], link["speed"])
                  for link in report["links"])


def ports(report):
    return {(row["name"], row["port"]): row for row in report["ports"]}


def problems(report):
    return [(problem["kind"], problem.get("name"), problem.get("port")) for problem in report["problems"]]


def sections(text):
    """A .db_csv's lines by section, each with its heading first."""
    return {name: body.splitlines() for name, body in re.findall(r"^START_(\w+)\n(.*?)^END_\1$", text, re.M | re.S)}


def db_csv(tables):
    return "".join("\n".join([f"START_{name}", *lines, f"END_{name}", "", ""]) for name, lines in tables.items())
