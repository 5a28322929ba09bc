#!/usr/bin/env python3
"""A chain of 100,000 blocks, with asm goto among them, overflows no stack."""

import resource
from pathlib import Path

from harness import GCC, check, plugin, run

PIECES = 50000
Path("chain.c").write_text(
    "int cell, other;\nint main(int argc, char **argv) {\ncell = 2;\nfor (int i = 0; i < 3; i++) {\n"
    + "if (argc > 5) other = 1;\n" * PIECES
    + 'asm goto("" : : : : again);\nagain:;\n}\nreturn cell - 2;\n}\n')


def small_stack():
    # GCC raises its own limit as far as this allows; it needs about this much itself.
    resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, 64 << 20))


run(GCC, *plugin("trace", "count", "extract=loops"), "chain.c", "-o", "chain", preexec_fn=small_stack)
run("./chain")
check("main\t1\t3\t3" in Path("ssaopt.counts").read_text(), "the count is wrong")
check("load cell\n    exact, line 3" in next(Path().glob("*ssaopt-trace")).read_text(), "the walk is wrong")
