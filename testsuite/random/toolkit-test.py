#!/usr/bin/env python3
"""Checks each tool on random CFGs against a slow, independent answer (see toolkit/), and runs the
programs that it edited. Usage: toolkit-test.py [FIRST_SEED COUNT]"""

import re
import tempfile
from collections import Counter
from pathlib import Path

import cfg
from harness import BUILD, GCC, check, plugin, run, seeds, tally

TOOLS = ["local", "memory", "edges", "walk", "region", "versioning"]


def try_seed(seed):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, f"seed-{seed}.c"), Path(folder, "program")
        source.write_text(cfg.program(seed))
        flags = ["-w", "-O1" if seed % 2 else "-O0", *(["-g"] if seed % 3 == 0 else [])]
        run(GCC, "-w", source, "-o", program)
        expected = run(program)
        for tool in TOOLS:
            checker = plugin(f"tool={tool}", f"seed={seed}", path=BUILD / "toolkit_check.so")
            output = run(GCC, *flags, "-fchecking=2", *checker, source, "-o", program)
            counts[tool] += sum(map(int, re.findall(r"checked (\d+)", output)))
            # Random edges make another program.
            check(tool == "edges" or run(program) == expected,
                  f"seed {seed}: the program prints something else after '{tool}'")
    return counts


totals = tally(try_seed, seeds(quick=8))
for name in TOOLS:
    print(f"{name}: {totals[name]} cases agree")
    check(totals[name] > 0, f"nothing was checked for '{name}'")
