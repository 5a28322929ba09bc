#!/usr/bin/env python3
"""Random nests give the plain build's bits under `nest` with `force`, for each vector width.
Usage: nest-test.py [FIRST_SEED COUNT]; each seed makes ten nests."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import nests
from harness import GCC, attempt, check, plugin, run, seeds, tally

HERE = Path(__file__).resolve().parent
NESTS = 10
TARGETS = [["-O2", "-march=native"], ["-O2"], ["-O3", "-march=native", "-mno-avx512f", "-g"]]


def try_seed(seed):
    source, plain, fast, program = (Path(folder, f"seed-{seed}{ending}")
                                    for ending in (".c", "-plain.o", ".o", ""))
    source.write_text(nests.program(seed, NESTS))
    common = ["-w", "-ffp-contract=off", f"-I{HERE}", "-c", source]
    run(GCC, "-O0", "-DPROBE", *common, "-o", plain)

    def build(*flags):
        remarks = run(GCC, *TARGETS[seed % 3], *flags, "-pg", "-mfentry", *common, "-o", fast)
        run(GCC, driver, plain, fast, "-lm", "-o", program)
        return remarks, attempt(program)

    remarks, result = build(*plugin("force"), "-fchecking=2", "-fopt-info")
    output = result.stdout
    if result.returncode != 0:
        # GCC itself drops some calls whose only effect is on errno.
        check(build()[1].stdout.splitlines()[-2:] == output.splitlines()[-2:],
              f"seed {seed}: {output[-100:]}")
        return Counter()

    starts = [n for n, line in enumerate(source.read_text().splitlines(), 1) if "static void" in line]
    lines = map(int, re.findall(r":(\d+):\d+: optimized: ssaopt-nest", remarks))
    for path in (source, plain, fast, program):
        path.unlink()
    return Counter(nests=NESTS, fast=output.count("fast path"),
                   transformed=len({max(s for s in starts if s <= line) for line in lines}))


with tempfile.TemporaryDirectory() as folder:
    driver = Path(folder, "driver.o")
    run(GCC, "-O2", "-c", HERE / "nest-driver.c", "-o", driver)
    totals = tally(try_seed, seeds(quick=18))
print(f"{totals['nests']} nests agree; {totals['transformed']} were transformed, "
      f"and {totals['fast']} took the fast path")
check(totals["fast"] * 2 > totals["nests"], "most nests must take the fast path")
