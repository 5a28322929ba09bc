"""The benchmark kernels, and the compilers that they are compared under."""

import fnmatch
import re
from dataclasses import dataclass
from pathlib import Path

from harness import GCC, ROOT, plugin

POLLY = ["clang-22", "-mllvm", "-polly"]
COMPILERS = {
    "gcc": [GCC],
    "ssaopt": [GCC, *plugin()],
    "graphite": [GCC, "-floop-nest-optimize"],
    "clang": ["clang-22"],
    "polly": POLLY,
    "polly-stripmine": [*POLLY, "-mllvm", "-polly-vectorizer=stripmine"],
    "threads": [GCC, *plugin("threads"), "-fopenmp"],
}


@dataclass(frozen=True)
class Kernel:
    path: Path
    name: str
    cost: str
    element: str
    text: str  # A file that holds this kernel alone.


def kernels(globs=("*",)):
    """Those whose name, file or cost class matches."""
    for path in sorted(ROOT.glob("testsuite/bench/kernels/*.c")):
        head, *parts = path.read_text().split("// kernel: ")
        for part in parts:
            cost, element, name = re.match(r"(\w+) (\w+)\nvoid (\w+)", part).groups()
            if any(fnmatch.fnmatch(word, glob) for word in (name, path.stem, cost) for glob in globs):
                yield Kernel(path, name, cost, element, f"{head}// {part}")
