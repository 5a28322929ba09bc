#!/usr/bin/env python3
"""Chosen edits through the library, and its refusals of misuse."""

import os
from pathlib import Path

from harness import BUILD, GCC, ROOT, check, run

HERE = Path(__file__).resolve().parent
run(os.environ["CXX"], *os.environ["PLUGIN_FLAGS"].split(), "-shared", "-fPIC", f"-I{ROOT}/include",
    HERE / "cases.cc", BUILD / "libssaopt.a", "-o", "cases.so")
expected = ["phis: 2 then 1, 0 new", "another type: type-mismatch", "bare local: invalid-statement",
            "placed twice: invalid-statement", "used result: invalid-statement",
            "after return: no-continuation", "on abnormal: abnormal-edge",
            "remove abnormal: abnormal-edge", "sees: possible", "sees: live on entry",
            "promote_sometimes: done", "promote_unsafe: side-effect", "promote_across_call: side-effect"]
for level in ["-O0", "-O2"]:
    lines = run(GCC, level, "-fchecking=2", "-fplugin=./cases.so", HERE / "cases-input.c").splitlines()
    check(sorted(lines) == sorted(expected), lines)
    run("./a.out")
