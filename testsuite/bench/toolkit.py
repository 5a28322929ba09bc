#!/usr/bin/env python3
"""Times the same SSA edits through ssaopt, GCC's update_ssa and LLVM's updaters, and the alias
walk beside GCC's. Usage: toolkit.py [edits] [walks] [BLOCKS...]"""

import re
import sys
from pathlib import Path

import debian
from harness import BUILD, GCC, GXX, plugin, run

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "bench"
EDITS = 200


def in_gcc(source, *arguments, flags=()):
    return run(GCC, "-w", "-S", "-o", FOLDER / "timing.s", *flags, source,
               *plugin(*arguments, path=BUILD / "toolkit_timing.so"))


def best(*measures, rounds=3):
    """The least of several rounds, taken in turns."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [min(times) for times in zip(*results)]


def time_edits(sizes):
    llvm = FOLDER / "llvm-side"
    if not llvm.exists():
        run(GXX, "-O2", *run("llvm-config-22", "--cxxflags").split(), HERE / "toolkit/llvm-side.cc",
            *run("llvm-config-22", "--ldflags", "--libs").split(), "-o", llvm)
    source = FOLDER / "empty.c"
    source.write_text("void f(int number, int *cell) {}\n")
    print(f"Microseconds an edit, set-up included; {EDITS} edits \n"
          f"{'':32}{'ssaopt':>9}{'GCC':>9}{'LLVM':>9} |  in a batch: ssaopt      GCC")
    for blocks in sizes:
        for shape in ["diamonds", "loops", "switches", "irreducible"]:
            for kind in ["near", "far", "store", "first-store"]:
                def through(tool, edits, *more):
                    return lambda: float(in_gcc(source, f"tool={tool}", f"kind={kind}", f"edits={edits}",
                                                f"shape={shape}", f"blocks={blocks}", *more))
                # LLVM's updaters recurse along the blocks.
                times = best(through("ssaopt", EDITS), through("gcc", EDITS),
                             lambda: float(run("prlimit", "--stack=unlimited", llvm, shape, blocks, kind,
                                               EDITS)),
                             through("ssaopt", EDITS, "batch"), through("gcc", EDITS, "batch"),
                             rounds=3 if blocks <= 10000 else 1)
                print(f"{blocks:>7} {shape:12} {kind:11}" + "".join(f"{t:9.1f}" for t in times[:3])
                      + f" | {times[3]:19.1f}{times[4]:9.1f}", flush=True)


def walk_time(source, tool):
    return float(in_gcc(source, f"tool={tool}", "kind=walk")) / 1000


def race_on_sqlite(tool, rival):
    """Milliseconds for each. The second to walk in a function finds it cached, so each leads in one run."""
    rows = [row.split() for lead in [0, 1] for row in in_gcc(
        debian.sqlite() / "sqlite3.c", f"tool={tool}", f"whole={rival}", f"lead={lead}",
        flags=["-O1"]).splitlines()]
    return [sum(map(float, column)) / 2000 for column in zip(*rows)]


def walk_instructions(source):
    log = in_gcc(source, "tool=ssaopt", "kind=walk",
                 flags=["-wrapper",
                        "valgrind,--tool=callgrind,--instr-atstart=no,--callgrind-out-file=/dev/null"])
    return int(re.search(r"Collected : (\d+)", log)[1])


def time_walks():
    print("\nMilliseconds to walk from every load")
    source = FOLDER / "walks.c"
    for name, declare, cell, store in [
            ("variables", "int v{};\n", "v{}", ""), ("one array", "", "a[{}]", ""),
            ("under branches", "", "a[{}]", "if (c & 1 << {} % 31) ")]:
        for count in [16000, 160000]:
            cells = range(count)
            source.write_text("".join(map(declare.format, cells)) + f"int a[{count}];\nint f(int c) {{\n"
                              + "".join(f"{store.format(n)}{cell.format(n)} = c;\n" for n in cells)
                              + "".join(f"c += {cell.format(n)};\n" for n in cells) + "return c;\n}\n")
            row = f"{count:>7} stores, {name:15} ssaopt {walk_time(source, 'ssaopt'):8.1f}"
            row += f" ({walk_instructions(source) / 1e6:.0f} million instructions)"
            print(row + (f"   GCC {walk_time(source, 'gcc'):8.1f}" if count == 16000 else ""), flush=True)
    for title, tools in [("every definition", ["ssaopt", "gcc-all"]),
                         ("to the first unknown", ["known", "gcc"])]:
        print("SQLite, {}: ssaopt {:.1f}, GCC {:.1f}".format(title, *race_on_sqlite(*tools)))


FOLDER.mkdir(parents=True, exist_ok=True)
wanted = [word for word in sys.argv[1:] if not word.isdigit()] or ["edits", "walks"]
if "edits" in wanted:
    time_edits([int(word) for word in sys.argv[1:] if word.isdigit()] or [1000, 10000, 100000])
if "walks" in wanted:
    time_walks()
