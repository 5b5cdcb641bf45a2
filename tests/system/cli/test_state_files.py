"""--state touches only a file that is the tool's own."""

import json
import random

import pytest
from support.sysfs import Sysfs
from support.tools import ROOT, run

SNAPSHOT = ROOT / "tests/frozen/ibfabricerr/snapshot-1.json"

FOREIGN = {
    "text": (b"127.0.0.1 localhost\n", "is not a state file"),
    "text that quotes a state": (b'Like {"state": "KIND", "version": 1}\n', "is not a state file"),
    "other JSON": (b'{"name": "x", "version": 1}', "is not a state file"),
    "JSON with a state": (b'{"state": "running"}', "is not a state file"),
    "nested state": (b'{"saved": {"state": "KIND", "version": 1}}', "is not a state file"),
    "broken JSON": (b'{"name": ', "is not a state file"),
    "empty object": (b"{}", "is not a state file"),
    "binary": (random.Random(1).randbytes(4096), "is not a state file"),
    "zeros": (bytes(4096), "is not a state file"),
    "snapshot": (SNAPSHOT.read_bytes(), "is a report or snapshot"),
    "another tool's state": (b'{"state": "other", "version": 1}', 'holds the state of "other"'),
    "later release": (b'{"version": 99, "state": "KIND"}', "upgrade"),
}


@pytest.fixture(params=["ibfabricerr", "rdmastat check"])
def kind(request):
    return request.param


@pytest.fixture
def state(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder/state"


@pytest.fixture
def run_with_state(kind, state, tmp_path):
    Sysfs(tmp_path / "host").add_gpu_node(1)
    words = {"ibfabricerr": ["ibfabricerr", "sweep", "--from-file", SNAPSHOT],
             "rdmastat check": ["rdmastat", "check", "--sysroot", tmp_path / "host"]}[kind]
    # The snapshot has a gap, so a good run on it exits 4.
    return lambda exit=(0, 4): run(*words, "--state", state, exit=exit)


def files_beside(state):
    return {path.name: path.read_bytes() for path in state.parent.iterdir()}


@pytest.mark.parametrize("has_lock", [False, True])
@pytest.mark.parametrize("case", FOREIGN)
def test_a_foreign_file_is_refused_and_left_alone(run_with_state, kind, state, case, has_lock):
    contents, message = FOREIGN[case]
    state.write_bytes(contents.replace(b"KIND", kind.encode()))
    if has_lock:
        state.with_suffix(".lock").write_text("also not ours")
    before = files_beside(state)
    result = run_with_state(exit=2)
    assert str(state) in result.stderr and message in result.stderr and result.stdout == ""
    assert files_beside(state) == before


def test_our_state_opens_after_jq_sorts_it(run_with_state, state):
    run_with_state()
    second_run = run_with_state()
    state.write_text(run("jq", "-S", ".", state).stdout)
    assert next(iter(json.loads(state.read_text()))) != "state"
    assert run_with_state().stderr == second_run.stderr
    assert sorted(files_beside(state)) == ["state", "state.lock"]


def test_our_state_is_set_aside_wherever_it_was_cut(run_with_state, state):
    run_with_state()
    whole, aside = state.read_bytes(), state.with_suffix(".corrupt")
    for length in [*range(1, 48), len(whole) // 2]:
        state.write_bytes(whole[:length])
        assert "set aside" in run_with_state().stderr
        assert aside.read_bytes() == whole[:length]
        aside.unlink()


def test_an_empty_file_starts_afresh(run_with_state, kind, state):
    state.touch()
    assert "is empty" in run_with_state().stderr
    assert json.loads(state.read_text())["state"] == kind
