#!/usr/bin/env python3
"""GCC's own run tests behave the same with the plugin. Usage: torture.py [SETTING...]"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
from harness import GCC, GFORTRAN, GXX, attempt, check, in_parallel, plugin

SUITES = ["gcc.c-torture/execute/*.c", "g++.dg/torture/*.C", "g++.dg/eh/*.C"]
SETTINGS = {
    "extract": (SUITES, ["extract=all", "force"]),
    "others": (SUITES + ["gcc.dg/torture/*.c", "gcc.dg/graphite/*.c", "gcc.dg/vect/*.c",
                         "gfortran.fortran-torture/execute/*.f90"],
               ["regions", "forward", "hoist", "nest", "force"]),
}
COMPILERS = {".c": GCC, ".C": GXX, ".f90": GFORTRAN}


def is_run_test(path):
    text = path.read_text(errors="replace")
    return "execute" in path.parts or "dg-do run" in text or (
        "vect" in path.parts and "dg-do" not in text and "main" in text)


def passes(path, extra):
    """Whether the test builds and runs, and what the compiler printed."""
    wanted = re.findall(r'dg-(?:additional-)?options "([^"]*)"(?! *\{)', path.read_text(errors="replace"))
    flags = [flag for flag in " ".join(wanted).split() if not flag.startswith("-fdump")]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "test")
        try:
            built = attempt(COMPILERS[path.suffix], "-O2", "-g", "-w", "-fchecking=2", *flags, *extra,
                            path, "-lm", "-o", program, cwd=folder, timeout=300)
            ran = built.returncode == 0 and attempt(program, cwd=folder, timeout=60,
                                                    stdin=subprocess.DEVNULL).returncode == 0
        except subprocess.TimeoutExpired:
            return False, "timed out"
    return ran, built.stdout


def outcome(path, arguments):
    ran, log = passes(path, ["-fopt-info", *plugin(*arguments)])
    if ran:
        return "changed" if "optimized: ssaopt" in log else "unchanged"
    if not passes(path, [])[0]:
        return "fail without the plugin"
    # Such a test checks that GCC optimises a call away, which it cannot across functions.
    if re.search(r"undefined reference to `(link_(error|failure)|this_test|undef)", log):
        return "need an optimisation across the border"
    print(path, *[line for line in log.splitlines() if "error" in line][:2], flush=True)
    return "differ"


failures = 0
for name in sys.argv[1:] or SETTINGS:
    patterns, arguments = SETTINGS[name]
    tests = [path for pattern in patterns for path in sorted(debian.gcc_tests().glob(pattern))
             if is_run_test(path)]
    outcomes = in_parallel(lambda path: outcome(path, arguments), tests)
    print(f"{name}: {len(tests)} tests:",
          ", ".join(f"{outcomes.count(kind)} {kind}" for kind in sorted(set(outcomes))), flush=True)
    failures += outcomes.count("differ")
check(failures == 0, f"{failures} tests behave differently")
