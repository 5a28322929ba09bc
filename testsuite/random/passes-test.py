#!/usr/bin/env python3
"""Programs with random control flow print the same under each pass.
Usage: passes-test.py [FIRST_SEED COUNT]"""

import tempfile
from collections import Counter
from pathlib import Path

import cfg
from harness import GCC, changes_in, check, plugin, run, seeds, tally

SETTINGS = [["-O0", "regions", "count"], ["-O1", "forward", "hoist"], ["-O2", "forward", "hoist"],
            ["-O0", "extract=all"], ["-O2", "extract=all"], ["-O2", "extract=cold"]]


def try_seed(seed):
    changes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, f"seed-{seed}.c"), Path(folder, "program")
        source.write_text(cfg.program(seed, functions=20))
        run(GCC, "-w", source, "-o", program)
        expected = run(program)
        for level, *arguments in SETTINGS:
            # GCC's own redundancy elimination would leave forward and hoist little to do.
            flags = [level, "-fno-tree-fre", "-fno-tree-pre", "-fno-code-hoisting",
                     "-fcompare-debug" if seed % 2 else "-g", "-fchecking=2", "-fopt-info"]
            remarks = run(GCC, "-w", *flags, *plugin(*arguments, "force"), source, "-o", program)
            changes.update(changes_in(remarks))
            check(run(program, cwd=folder) == expected, f"seed {seed} differs with {level} {arguments}")
    return changes


totals = tally(try_seed, seeds(quick=6))
for name in ["regions", "count", "forward", "hoist", "extract"]:
    print(f"{name}: {totals[name]} changes")
    check(totals[name] > 0, f"'{name}' changed nothing")
