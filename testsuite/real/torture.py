#!/usr/bin/env python3
"""GCC's own tests compile, get no new warning from `nest`, and run the same with the plugin.
Usage: torture.py [SETTING...]"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import debian
from harness import GCC, GXX, attempt, check, fortran_compiler, plugin, tally

RUN_SUITES = ["gcc.c-torture/execute/*.c", "g++.dg/torture/*.C", "g++.dg/eh/*.C"]
ALL_SUITES = RUN_SUITES + ["gcc.c-torture/compile/*.c", "gcc.dg/torture/*.c", "gcc.dg/graphite/*.c",
                           "gcc.dg/vect/*.c", "gfortran.fortran-torture/*/*.f90"]
SETTINGS = {
    "extract": (RUN_SUITES, ["extract=all", "force"]),
    "default": (ALL_SUITES, []),
    "force": (ALL_SUITES, ["regions", "forward", "hoist", "nest", "force"]),
    "expand": (ALL_SUITES, ["expand", "no-nest"]),
}
# The tests are GCC 12's, and written for its default languages.
COMPILERS = {".c": [GCC, "-std=gnu17", "-fpermissive"], ".C": [GXX, "-std=gnu++17"],
             ".f90": [fortran_compiler()]}


class Test:
    def __init__(self, path):
        self.path = path
        text = path.read_text(errors="replace")
        self.runs = "execute" in path.parts or "dg-do run" in text or (
            "vect" in path.parts and "dg-do" not in text and "main" in text)
        self.loops = len(re.findall(r"\b(for|while|goto|do|forall)\b(?! (run|compile))", text, re.I))
        wanted = re.findall(r'dg-(?:additional-)?options "([^"]*)"(?! *\{)', text)
        self.flags = [flag for flag in " ".join(wanted).split()
                      if not flag.startswith(("-fdump", "-fopt-info"))]

    def __str__(self):
        return str(self.path)

    def passes(self, extra):
        """Whether it builds and runs, and what the compiler printed. Unchanged code is not run."""
        with tempfile.TemporaryDirectory() as folder:
            compiler = [*COMPILERS[self.path.suffix], "-O2", "-g", "-fchecking=2", *self.flags]
            try:
                built = attempt(*compiler, "-Wall", "-Wextra", *extra, "-S", self.path, "-o", "test.s",
                                cwd=folder, timeout=300)
                if built.returncode or not self.runs or (extra and "optimized: ssaopt" not in built.stdout):
                    return not built.returncode, built.stdout
                linked = attempt(*compiler, "test.s", "-lm", cwd=folder)
                ran = not linked.returncode and not attempt(Path(folder, "a.out"), cwd=folder, timeout=60,
                                                            stdin=subprocess.DEVNULL).returncode
            except subprocess.TimeoutExpired:
                return False, "timed out"
        return ran, built.stdout + linked.stdout


def warnings(log):
    return set(re.findall(r"(\S+:\d+):\d+: warning: .*(\[-W.*\])", log))


def outcome(test, arguments):
    passed, log = test.passes(["-fopt-info", *plugin(*arguments)])
    if passed and "ssaopt-nest" in log and warnings(log):
        known = warnings(test.passes([])[1])
        # Where a test does read what it has not set, the warnings of that move with any change.
        reads_unset = any("uninitialized" in option for _, option in known)
        new = {each for each in warnings(log) - known if not (reads_unset and "uninitialized" in each[1])}
        check(not new, f"new warnings {new}")
    if passed:
        return Counter(["changed" if "optimized: ssaopt" in log else "unchanged"])
    if not test.passes([])[0]:
        return Counter(["fail without the plugin"])
    # Such a test checks that GCC optimises a call away, which it cannot across functions.
    check(re.search(r"undefined reference to `(link_(error|failure)|this_test|undef)", log),
          " ".join([line for line in log.splitlines() if "error" in line][:2]) or "it behaves differently")
    return Counter(["need an optimisation across the border"])


for name in sys.argv[1:] or SETTINGS:
    patterns, arguments = SETTINGS[name]
    tests = [Test(path) for pattern in patterns for path in sorted(debian.gcc_tests().glob(pattern))]
    least_loops = {"default": 2, "expand": 1}.get(name, 0)
    tests = [test for test in tests if test.loops >= least_loops and (test.runs or name != "extract")]
    outcomes = tally(lambda test: outcome(test, arguments), tests)
    print(f"{name}: {len(tests)} tests:",
          ", ".join(f"{count} {kind}" for kind, count in sorted(outcomes.items())), flush=True)
