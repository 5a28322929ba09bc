#!/usr/bin/env python3
"""Times the kernels under each compiler, in turns, and checks that the results agree."""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from harness import BUILD, GCC, in_parallel, run
from kernels import COMPILERS, kernels

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "bench"
# Tiny, in cache, a power of two, and large; and the power of n that gives the array length.
SIZES = {"square": ([4, 200, 2048, 3001], 2), "cubic": ([4, 96, 512, 901], 2),
         "solid": ([4, 30, 128, 221], 3), "quartic": ([4, 30, 64, 141], 3)}
COLUMNS = ["tiny", "cached", "2^k", "large"]
# Where code lies in a cache line changes a short run by a quarter, so short runs try each place.
SHIFTS = [0, 16, 32, 48]


def build(compiler, path, flags):
    """Polly takes minutes, so Clang's code is kept until its source or flags change."""
    code = FOLDER / f"{path.stem}-{compiler}.o"
    stamp, wanted = code.with_suffix(".source"), " ".join(flags) + path.read_text()
    if COMPILERS[compiler][0] == GCC or not stamp.exists() or stamp.read_text() != wanted:
        run(*COMPILERS[compiler], *flags, "-c", "-fPIC", path, "-o", code)
        stamp.write_text(wanted)
    for shift in SHIFTS:
        run(GCC, "-shared", "-x", "assembler", "-", "-x", "none", code, "-lm", "-lgomp",
            "-o", library(compiler, path, shift), "-z", "noexecstack",
            input=f".p2align 6\n.skip 64 + {shift}\n")


def library(compiler, path, shift):
    return FOLDER / f"{path.stem}-{compiler}-{shift}.so"


def measure(kernel, compilers, column):
    """Each compiler's speed, relative to the first's."""
    n, power = SIZES[kernel.cost][0][column], SIZES[kernel.cost][1]
    shifts = SHIFTS if COLUMNS[column] in ("tiny", "cached") else SHIFTS[:1]
    libraries = [library(compiler, kernel.path, shift) for compiler in compilers for shift in shifts]
    each = list(map(float, run(FOLDER / "runner", kernel.name, kernel.element, n, n ** power + 64,
                               *libraries).split()))
    times = [geometric_mean(each[first:first + len(shifts)]) for first in range(0, len(each), len(shifts))]
    speeds = {compiler: times[0] / seconds for compiler, seconds in zip(compilers, times)}
    if "polly" in speeds:
        speeds["polly"] = max(speeds["polly"], speeds.pop("polly-stripmine"))
    return speeds


def summarise(title, results, columns):
    for column in columns:
        means = {compiler: geometric_mean(result[column][compiler] for result in results.values())
                 for compiler in next(iter(results.values()))[column]}
        base, ours = list(means)[:2]
        worst = min(results, key=lambda name: results[name][column][ours])
        versus = f"; {means['ssaopt'] / means['polly']:.2f}x Polly" if "polly" in means else ""
        print(f"{title}, {COLUMNS[column]}: "
              + ", ".join(f"{c} {m:.2f}" for c, m in means.items() if c != base)
              + f"{versus}; lowest {results[worst][column][ours]:.2f} ({worst})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["*"], help="globs of kernels, files or cost classes")
    parser.add_argument("--flags", default="-O3 -march=native")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--threads", action="store_true", help="what threads add to ssaopt's own code")
    parser.add_argument("--sizes", default=",".join(COLUMNS))
    options = parser.parse_args()
    compilers = ["ssaopt", "threads"] if options.threads else list(COMPILERS)[:2 if options.no_peers else -1]
    columns = [COLUMNS.index(size) for size in options.sizes.split(",")]
    chosen = list(kernels(options.kernels))
    if not chosen:
        sys.exit("no kernel has such a name")

    FOLDER.mkdir(parents=True, exist_ok=True)
    run(GCC, "-O2", HERE / "runner.c", "-lm", "-o", FOLDER / "runner")
    paths = sorted({kernel.path for kernel in chosen})
    for compiler in compilers:
        print(f"Building with {compiler}", flush=True)
        in_parallel(lambda path: build(compiler, path, options.flags.split()), paths)

    print(f"\nSpeed relative to {compilers[0]} {options.flags}: {compilers[1]}"
          + " (Polly)" * ("polly" in compilers))
    print(" " * 22 + "".join(f"{COLUMNS[column]:>15}" for column in columns))
    results = {}
    for kernel in chosen:
        row = results[kernel] = {column: measure(kernel, compilers, column) for column in columns}
        cells = (f"{speeds[compilers[1]]:.2f}" + (f" ({speeds['polly']:.2f})" if "polly" in speeds else "")
                 for speeds in row.values())
        print(f"{kernel.name:22}" + "".join(f"{cell:>15}" for cell in cells), " ",
              "#" * round(row[columns[-1]][compilers[1]]), flush=True)
    print()
    summarise("all", {kernel.name: row for kernel, row in results.items()}, columns)
    unseen = {kernel.name: row for kernel, row in results.items() if kernel.path.stem == "written-last"}
    if unseen:
        summarise("written last", unseen, columns[-1:])


main()
