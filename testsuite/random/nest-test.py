#!/usr/bin/env python3
"""Random nests give the plain build's bits under `expand`, and under `nest` with `force` for each
vector width and with threads. Usage: nest-test.py [FIRST_SEED COUNT [FLAG...]]; each seed makes ten
nests, and the flags go to every build."""

import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nests
from harness import GCC, attempt, check, plugin, run, seeds, tally
from idioms import IDIOMS

HERE = Path(__file__).resolve().parent
NESTS = 10
COMPILER = [GCC, *sys.argv[3:]]
TARGETS = [["-O2", "-march=native"], ["-O2"], ["-O3", "-march=native", "-mno-avx512f", "-g"],
           ["-O3", "-march=native", "-mtune=skylake-avx512"],
           ["-O3", "-march=native", "-mprefer-vector-width=512"]]
os.environ.update(OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")


def settings(seed):
    """By pass: GCC's flags and the plugin's arguments."""
    return {"nest": (TARGETS[seed % len(TARGETS)], ["force"] + ["threads"] * (seed % 4 == 0)),
            "expand": (["-O2" if seed % 4 == 1 else "-O1"], ["expand", "no-nest"])}


def ending_of(result):
    """How a run failed, and in which trial."""
    return result.returncode, [line for line in result.stdout.splitlines() if "ssaopt: " not in line][-2:]


def try_seed(seed):
    source, plain, fast, program = (Path(folder, f"seed-{seed}{ending}")
                                    for ending in (".c", "-plain.o", ".o", ""))
    source.write_text(nests.program(seed, NESTS, IDIOMS))
    starts = [n for n, line in enumerate(source.read_text().splitlines(), 1) if "static void" in line]
    common = ["-w", "-ffp-contract=off", f"-I{HERE}", "-c", source]
    run(*COMPILER, "-O0", "-DPROBE", *common, "-o", plain)

    def build(*flags):
        remarks = run(*COMPILER, *flags, *common, "-o", fast)
        run(*COMPILER, driver, plain, fast, "-lm", "-lgomp", "-o", program)
        return remarks, attempt(program)

    def nests_in(log, event):
        lines = map(int, re.findall(rf":(\d+):{event}", log))
        return len({max(start for start in starts if start <= line) for line in lines})

    counts = Counter()
    for name, (flags, arguments) in settings(seed).items():
        remarks, result = build(*flags, *plugin(*arguments, "log-paths"), "-fchecking=2", "-fopt-info")
        output = result.stdout
        if result.returncode != 0:
            # GCC itself drops some calls whose only effect is on errno, and splits a few loops wrongly.
            alone = build(*flags)[1]
            unsplit = build(*flags, "-fno-split-loops", *plugin(*arguments))[1]
            check(ending_of(alone) == ending_of(result) or (alone.returncode and not unsplit.returncode),
                  f"under {name}: {output[-100:]}")
            print(f"{seed}: left out under {name}, as it fails without the plugin too", flush=True)
            continue
        counts.update({(name, "nests"): NESTS,
                       (name, "transformed"): nests_in(remarks, r"\d+: optimized: ssaopt-"),
                       (name, "fast"): nests_in(output, " ssaopt: the new loops ran")})
    for path in (source, plain, fast, program):
        path.unlink()
    return counts


with tempfile.TemporaryDirectory() as folder:
    driver = Path(folder, "driver.o")
    run(*COMPILER, "-O2", "-c", HERE / "nest-driver.c", "-o", driver)
    totals = tally(try_seed, seeds(quick=18))
for name in settings(0):
    print(f"{name}: {totals[name, 'nests']} nests agree; {totals[name, 'transformed']} were transformed, "
          f"and {totals[name, 'fast']} took the fast path")
    check(totals[name, "fast"] * 2 > totals[name, "nests"], "most nests must take the fast path")
