"""Rewrites the generated parts of each tool's man page from the tool's own --describe output.

usage: generate.py [--check] TOOL...

A page is written by hand, except for what stands between '.\\" begin PART' and '.\\" end'.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

EXIT_CODES = [
    "Done.",
    "A check found something of severity warning or critical.",
    "Bad usage, or an input file that cannot be understood.",
    "The job could not be done.",
    "Output was written, but part of the system did not answer. 1 wins over 4.",
]
TOOLS = ["ibfabricerr", "ibkv", "ibtraffic", "rdmans", "rdmaprobe", "rdmastat", "rdmatriage"]


def roff(text):
    return text.replace("\\", "\\e").replace("-", "\\-")


def head(tool):
    yield f'.TH {tool["name"].upper()} 1 "" "rdmakit {tool["version"]}" "rdmakit"'
    yield ".SH NAME"
    yield f'{tool["name"]} \\- {roff(tool["summary"][0].lower() + tool["summary"][1:])}'
    yield ".SH SYNOPSIS"
    yield ".nf"
    for index, command in enumerate(tool["commands"]):
        name = f'\\fB{command["name"]}\\fR'
        yield f'\\fB{tool["name"]}\\fR {f"[{name}]" if index == 0 else name} [\\fIOPTIONS\\fR]{roff(command["arguments"])}'
    yield ".fi"


def option_entry(option):
    yield ".TP"
    if option["names"][0].startswith("-"):
        names = ", ".join(f"\\fB{roff(name)}\\fR" for name in option["names"])
        yield names + (f' \\fI{roff(option["value"])}\\fR' if option["value"] else "")
    else:
        yield f'\\fI{roff(option["value"])}\\fR'
    yield f'\\&{roff(option["help"])}.'
    if option["choices"]:
        yield f'One of: {roff(", ".join(option["choices"]))}.'


def options(tool):
    """Each option once, under the commands that take it."""
    takers = {}
    for kind in ("options", "common_options"):
        for command in tool["commands"]:
            for option in command[kind]:
                takers.setdefault(json.dumps(option), []).append(command["name"])
    groups = {}
    for option, names in takers.items():
        groups.setdefault(tuple(names), []).append(json.loads(option))
    yield ".SH OPTIONS"
    yield "Options work before or after the command."
    for names, members in sorted(groups.items(), key=lambda group: len(group[0])):
        yield ".SS " + ("Every command" if len(names) == len(tool["commands"]) else ", ".join(names))
        for option in members:
            yield from option_entry(option)


def examples(tool):
    yield ".SH EXAMPLES"
    for example in tool["examples"]:
        yield from (".TP", f'{roff(example["purpose"])}:', "\\fB" + roff(example["line"]).replace("'", "\\(aq") + "\\fR")


def tail(tool):
    yield ".SH EXIT STATUS"
    for code, meaning in enumerate(EXIT_CODES):
        yield from (".TP", f".B {code}", meaning)
    yield ".SH SEE ALSO"
    yield ", ".join(f"\\fB{name}\\fR(1)" for name in TOOLS if name != tool["name"]) + ","
    yield "\\fBrdmakit\\-files\\fR(5), and \\fBrdmakit\\fR(7), which leads to the rest of the manual."


def main(arguments):
    stale = []
    for binary in (argument for argument in arguments if argument != "--check"):
        tool = json.loads(subprocess.check_output([binary, "--describe"]))
        page = Path(__file__).parent / f'{tool["name"]}.1'
        old = new = page.read_text()
        for part in (head, options, examples, tail):
            text = "\n".join([f'.\\" begin {part.__name__}', *part(tool), '.\\" end\n'])
            new, found = re.subn(rf'\.\\" begin {part.__name__}\n.*?\.\\" end\n', lambda _: text, new, flags=re.S)
            if found != 1:
                sys.exit(f"{page} needs one 'begin {part.__name__}' marker")
        if "--check" not in arguments:
            page.write_text(new)
        elif new != old:
            stale.append(page.name)
    if stale:
        sys.exit(f"out of date: {', '.join(stale)}; run ./dev generate")


if __name__ == "__main__":
    main(sys.argv[1:])
