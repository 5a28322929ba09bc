#!/usr/bin/env python3
"""Csmith's programs print the same checksum with the plugin, and get no new warning from `nest`.
The seeds take the settings in turn. Usage: csmith.py [FIRST_SEED COUNT]"""

import re
import subprocess
import tempfile
from collections import Counter

from harness import GCC, changes_in, check, plugin, run, seeds, tally

# Without volatiles, and mostly without pointers and calls, loops are of the kind that the passes take.
SHAPES = [["--max-funcs", "3"], ["--max-funcs", "2", "--no-volatiles"],
          ["--max-funcs", "1", "--no-volatiles", "--no-pointers", "--no-jumps", "--no-bitfields",
           "--no-structs", "--no-unions"]]
SETTINGS = [["force"], ["regions", "forward", "hoist", "expand", "force"], ["extract=all", "count", "force"],
            ["extract=cold", "forward", "hoist", "threads", "force"]]
WARNINGS = ["-Wuninitialized", "-Warray-bounds", "-Wstringop-overflow", "-Wdangling-pointer"]


def try_seed(seed):
    with tempfile.TemporaryDirectory() as folder:
        def build(*flags):
            return run(GCC, "-isystem", "/usr/include/csmith", *flags, "test.c", "-lgomp", cwd=folder)

        run("csmith", "--seed", seed, "--max-block-depth", 4, "--max-expr-complexity", 5, *SHAPES[seed % 3],
            "-o", "test.c", cwd=folder)
        build("-w")
        try:
            expected = run("./a.out", cwd=folder, timeout=0.5)
        except subprocess.TimeoutExpired:
            return Counter(endless=1)
        arguments = SETTINGS[seed % 4]
        flags = ["-O3" if seed % 5 == 0 else "-O2", *WARNINGS]
        log = build(*flags, "-fchecking=2", "-fopt-info", *plugin(*arguments))
        check(run("./a.out", cwd=folder) == expected, f"the checksum differs with {arguments}")
        if arguments == ["force"] and "ssaopt" in log:
            old, new = (set(re.findall(r".*: warning: .*", text)) for text in (build(*flags), log))
            check(new <= old, f"new warnings: {new - old}")
    return Counter(["programs", *changes_in(log)])


totals = tally(try_seed, seeds(quick=12))
print(f"{totals.pop('programs')} programs agree, and {totals.pop('endless', 0)} more run too long.",
      "Changed by:", ", ".join(f"{name} {count}" for name, count in sorted(totals.items())))
