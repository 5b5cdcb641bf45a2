"""What every tool has in common: help, errors, man pages and completions."""

import json
import re
import shlex
import sys

import pytest
from support.tools import BIN, ROOT, run

TOOLS = sorted(path.name for path in (ROOT / "tools").iterdir() if path.is_dir())


def commands(tool):
    return json.loads(run(tool, "--describe").stdout)["commands"]


@pytest.mark.parametrize("tool", TOOLS)
def test_help_names_every_option_within_80_columns(tool):
    for command in commands(tool):
        result = run(tool, command["name"], "--help")
        assert result.stderr == ""
        assert max(map(len, result.stdout.splitlines())) <= 80
        for option in command["options"] + command["common_options"]:
            assert all(name in result.stdout for name in option["names"])
        assert command["summary"].split()[0] in run(tool, "-h").stdout
    assert re.fullmatch(rf"{tool} \(rdmakit\) \d+\.\d+\.\d+\n", run(tool, "-V").stdout)


@pytest.mark.parametrize("tool", TOOLS)
def test_each_command_has_an_example_that_it_takes(tool):
    examples = json.loads(run(tool, "--describe").stdout)["examples"]
    assert {example["command"] for example in examples} == {command["name"] for command in commands(tool)}
    for example in examples:
        words = shlex.split(re.findall(rf"\b{tool}\b[^|]*", example["line"])[-1])
        text = run(*words, "--help").stdout
        assert text.index(example["line"]) < text.index("Common options")


def test_help_begins_with_what_most_runs_need():
    common, rest = run("ibfabricerr", "check", "--help").stdout.split("More options:")
    assert len(re.findall(r"^  -", common, re.M)) <= 20 and "--expect " in common
    assert "--smp-window" in rest.partition("(MADs):")[2]


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("words, message", [
    (["--verbos"], "did you mean --verbose?"),
    (["--format", "xml"], "'xml' is not one of"),
    (["--output"], "--output"),
])
def test_bad_usage_exits_2(tool, words, message):
    reporting = next(command["name"] for command in commands(tool) if command["columns"])
    result = run(tool, reporting, *words, exit=2)
    assert result.stdout == "" and message in result.stderr


@pytest.mark.parametrize("tool", TOOLS)
def test_options_work_before_the_command(tool):
    for command in (command for command in commands(tool) if command["columns"]):
        listed = run(tool, "--color", "never", "--list-columns", command["name"]).stdout
        assert [line.split()[0] for line in listed.splitlines()] == [column["name"] for column in command["columns"]]


@pytest.mark.parametrize("generator", ["man", "completions"])
def test_generated_files_are_current(generator):
    run(sys.executable, ROOT / generator / "generate.py", "--check", *(BIN / tool for tool in TOOLS))


@pytest.mark.parametrize("tool", TOOLS)
def test_man_page_is_valid(tool):
    complaints = run("mandoc", "-Tlint", "-Wwarning", ROOT / "man" / f"{tool}.1", exit=None).stdout
    assert [line for line in complaints.splitlines() if "missing date" not in line] == []


@pytest.mark.parametrize("tool", TOOLS)
def test_completions_offer_option_values(tool):
    reporting = next(command["name"] for command in commands(tool) if command["columns"])
    folder = ROOT / "completions"
    bash = f"""source {folder}/bash/{tool}; COMP_WORDS=({tool} {reporting} --format pro); COMP_CWORD=3
               _{tool}; echo "${{COMPREPLY[@]}}" """
    assert run("bash", "-c", bash).stdout == "prometheus\n"
    fish = f"source {folder}/fish/{tool}.fish; complete -C '{tool} {reporting} --format pro'"
    assert run("fish", "--no-config", "-c", fish).stdout.split()[0] == "prometheus"
    run("zsh", "-n", folder / "zsh" / f"_{tool}")
