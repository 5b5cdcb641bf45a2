"""How a tool tells its command from the options and arguments around it."""

import pytest
from support.tools import ROOT, run

CAPTURE = ROOT / "tests/frozen/rdmastat/capture-1"


def rdmastat(*words, exit=(0, 1, 4)):
    """The capture has a finding and an unreadable counter, so 1 and 4 are good runs too."""
    return run("rdmastat", "--sysroot", CAPTURE, *words, exit=exit)


@pytest.mark.parametrize("words, plainly", [
    ([], ["show"]),
    (["efa_0", "-n"], ["show", "-n", "efa_0"]),
    (["-no", "device", "list"], ["list", "-n", "-o", "device"]),
    (["--exclude", "list"], ["show"]),
    (["--exclude", "efa_0", "list", "--exclude", "mlx5_0"], ["list", "--exclude", "efa_0,mlx5_0"]),
    (["--expect-ports", "1", "check"], ["check", "--expect-ports", "1"]),
    (["list", "--", "efa_0"], ["list", "efa_0"]),
])
def test_lines_that_mean_the_same(words, plainly):
    assert rdmastat(*words).stdout == rdmastat(*plainly).stdout


@pytest.mark.parametrize("words, message", [
    (["lst"], "unknown command 'lst'; the commands are show, list,"),
    (["--", "list"], "no device or port 'list'"),
    (["list", "show"], "no device or port 'show'"),
    (["list", "--", "-n"], "no device or port '-n'"),
    (["--state=x"], "unknown option '--state=x'"),
    (["--by-counter", "list"], "unknown option '--by-counter'"),
    (["list", "--by-counter"], "unknown option '--by-counter'"),
    (["capture"], "capture needs DIR"),
])
def test_lines_that_are_refused(words, message):
    assert message in rdmastat(*words, exit=2).stderr


def test_a_word_after_an_argument_is_no_command():
    assert "list: there is no such device" in rdmastat("efa_0", "list", exit=4).stderr


def test_a_command_without_arguments_takes_none():
    assert "unknown command 'web'" in run("rdmans", "web", exit=2).stderr
    assert "unexpected argument 'web'" in run("rdmans", "ps", "web", exit=2).stderr
    assert "unexpected argument 'db'" in run("rdmans", "show", "web", "db", exit=2).stderr
