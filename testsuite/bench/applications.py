#!/usr/bin/env python3
"""What the passes do for Lua, zlib and SQLite at -O2: changes, hot text, and the instructions that
the program runs. With `compile`, the instructions that default settings add to the compiler."""

import re
import sys

from harness import BUILD, GCC, in_parallel, plugin, run
from programs import all_programs

SPLIT = ["-mllvm", "-hot-cold-split=true", "-mllvm", "-enable-cold-section",
         "-mllvm", "-hotcoldsplit-cold-section-name=.text.unlikely"]
# Each is compared with the build that its last item names.
BUILDS = {
    "gcc": (GCC, [], "gcc"),
    "default": (GCC, plugin(), "gcc"),
    "forward, hoist": (GCC, plugin("forward", "hoist"), "gcc"),
    "extract=cold": (GCC, plugin("extract=cold"), "gcc"),
    "clang": ("clang-22", [], "clang"),
    "clang, split": ("clang-22", SPLIT, "clang"),
}
COUNTING = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]


def instructions(log):
    return sum(int(count.replace(",", "")) for count in re.findall(r"I +refs: +([\d,]+)", log))


def hot_text(folder):
    sections = re.findall(r"^(\.text\S*) +(\d+)", run("size", "-A", *folder.glob("*.o")), re.M)
    return sum(int(size) for name, size in sections if "unlikely" not in name)


def measure(program, name):
    compiler, flags, _ = BUILDS[name]
    folder = BUILD / "bench" / program.name / re.sub(r"\W+", "-", name)
    built, log = program.build(folder, ["-O2", *flags, *["-fopt-info"] * (compiler == GCC)], compiler)
    return {"changes": log.count("optimized: ssaopt"), "hot text": hot_text(folder),
            "instructions run": instructions(run(*COUNTING, built, *program.arguments, cwd=folder))}


def compare_programs(program):
    rows = dict(zip(BUILDS, in_parallel(lambda name: measure(program, name), BUILDS)))
    for name, row in rows.items():
        if (base := rows[BUILDS[name][2]]) is not row:
            print(f"{program.name:7}{name:16}{row['changes']:5} changes;", ", ".join(
                f"{key} {100 * (row[key] / base[key] - 1):+.1f}%" for key in list(row)[1:]), flush=True)


def compare_compilers(program):
    def count(flags):
        return sum(instructions(run(GCC, "-O2", "-w", "-S", "-o", "/dev/null", *program.flags, *flags, source,
                                    "-wrapper", ",".join(COUNTING))) for source in program.sources)

    without, added = in_parallel(count, [[], plugin()])
    print(f"{program.name:7}the compiler's instructions {100 * (added / without - 1):+.1f}%", flush=True)


for each in all_programs():
    (compare_compilers if sys.argv[1:] == ["compile"] else compare_programs)(each)
