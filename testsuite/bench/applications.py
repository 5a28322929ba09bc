#!/usr/bin/env python3
"""What the passes do for Lua, zlib and SQLite at -O2: changes, hot text, run time, compile time."""

import re
import resource

from harness import BUILD, GCC, plugin, run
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
ROUNDS = 9


def seconds(action):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    result = action()
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, result


def hot_text(folder):
    sections = re.findall(r"^(\.text\S*) +(\d+)", run("size", "-A", *folder.glob("*.o")), re.M)
    return sum(int(size) for name, size in sections if "unlikely" not in name)


for program in all_programs():
    rows = {}
    for name, (compiler, flags, _) in BUILDS.items():
        folder = BUILD / "bench" / program.name / re.sub(r"\W+", "-", name)
        remarks = ["-fopt-info"] * (compiler == GCC)
        compiling, (built, log) = seconds(lambda: program.build(folder, ["-O2", *flags, *remarks], compiler))
        rows[name] = {"built": built, "changes": log.count("optimized: ssaopt"), "compile": compiling,
                      "hot text": hot_text(folder), "run": float("inf")}
    for _ in range(ROUNDS):
        for row in rows.values():
            row["run"] = min(row["run"], seconds(lambda: program.output(row["built"]))[0])
    for name, row in rows.items():
        base = rows[BUILDS[name][2]]
        if row is not base:
            print(f"{program.name:7}{name:16}{row['changes']:5} changes;", ", ".join(
                f"{key} {100 * (row[key] / base[key] - 1):+.1f}%" for key in ["hot text", "run", "compile"]),
                flush=True)
