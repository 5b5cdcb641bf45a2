"""The manual's recipe for Kubernetes, with a script in the place of kubectl, since no kubelet runs here."""

import os
import re

from support.sysfs import Sysfs
from support.tools import BIN, ROOT, run

KUBECTL = """#!/bin/sh
case $3 in
  get) printf 'good n1\\nbad n2\\ngone n3\\n' ;;
  exec) pod=$4; shift 7; [ -d "$pod" ] && "$@" --sysroot "$pod" ;;
  *) echo "$@" ;;
esac
"""


def test_only_the_node_whose_gate_fails_is_cordoned(tmp_path):
    Sysfs(tmp_path / "good").add_gpu_node(8)
    Sysfs(tmp_path / "bad").add_gpu_node(8)[3].set_counters(symbol_error=60000)
    (tmp_path / "kubectl").write_text(KUBECTL)
    (tmp_path / "kubectl").chmod(0o755)
    recipe = re.search(r"```sh\n(kubectl.*?)```", (ROOT / "docs/gate.md").read_text(), re.S)[1]
    annotate, cordon = run("sh", "-c", recipe, cwd=tmp_path,
                           env={"PATH": f"{tmp_path}:{BIN}:{os.environ['PATH']}"}).stdout.splitlines()
    assert "node n2 rdmakit/reason=mlx5_3/1 bit_errors" in annotate and cordon == "cordon n2"
