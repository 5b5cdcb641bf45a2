"""Runs the named benchmarks, or all. Each is a module here with a docstring and main(scratch)."""

import importlib
import sys
import tempfile
from pathlib import Path

available = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "run")
for name in sys.argv[1:] or available:
    if name not in available:
        sys.exit(f"no benchmark {name}; there are: {' '.join(available)}")
    module = importlib.import_module(name)
    print(f"{name}: {module.__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory(prefix="rdmakit-") as scratch:
        module.main(Path(scratch))
