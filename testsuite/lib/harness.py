"""What the test and benchmark scripts share. The Makefile sets the environment."""

import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
GCC = os.environ.get("GCC", "gcc")
GXX = os.environ.get("GXX", "g++")
GFORTRAN = os.environ.get("GFORTRAN", "")  # Empty if there is none of GCC's version.
PLUGIN = BUILD / "ssaopt.so"
# For a cross compiler: how to run its programs, and the x86 flags that the tests use but it lacks.
EMULATOR = os.environ.get("EMULATOR", "").split()
X86_FLAGS = ["-march=native", "-mno-avx512f", "-mtune=skylake-avx512", "-mprefer-vector-width=512"]


def plugin(*arguments, path=PLUGIN):
    """The flags that load a plugin with these arguments."""
    return [f"-fplugin={path}"] + [f"-fplugin-arg-{path.stem}-{a}" for a in arguments]


def changes_in(log):
    """By pass, how many changes a log with `-fopt-info` reports."""
    return Counter(re.findall(r"optimized: ssaopt-(\w+)", log))


def summary_of(log):
    return ", ".join(f"{count} x {name}" for name, count in changes_in(log).items()) or "no change"


def emulated(command, folder):
    """The command as it must be for a cross compiler, or for a program that one has made."""
    program = Path(folder or ".", command[0])
    if "/" in command[0] and program.read_bytes()[18:20] != Path(sys.executable).read_bytes()[18:20]:
        return [*EMULATOR, *command]
    return [word for word in command if word not in X86_FLAGS]


def attempt(*command, **options):
    """Runs a command; the result's stdout holds both output streams."""
    words = [str(word) for word in command]
    if EMULATOR:
        words = emulated(words, options.get("cwd"))
    return subprocess.run(words, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", **options)


def run(*command, **options):
    """The output of a command that must succeed."""
    result = attempt(*command, **options)
    if result.returncode != 0:
        sys.exit(f"{result.stdout[-6000:]}\nfailed with status {result.returncode}: "
                 + " ".join(map(str, command)))
    return result.stdout


def check(condition, message):
    if not condition:
        sys.exit(f"failed: {message}")


def fortran_compiler():
    check(GFORTRAN, "name a gfortran of GCC's version with GFORTRAN=")
    return GFORTRAN


def in_parallel(function, items):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def tally(function, items):
    """Sums the Counters that `function` gives. A failure is printed at once, and the rest go on."""
    def guarded(item):
        try:
            return function(item)
        except SystemExit as failure:
            print(f"{item}: {failure}", flush=True)
            return Counter(failures=1)

    totals = sum(in_parallel(guarded, items), Counter())
    check(not totals["failures"], f"{totals['failures']} of {len(items)} cases; in all, {dict(totals)}")
    return totals


def seeds(quick):
    """The seeds to try: FIRST and COUNT from the command line, or a quick share."""
    first, count = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (1, quick)
    return range(first, first + count)
