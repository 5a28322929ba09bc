#!/usr/bin/env python3
"""Times the kernels under each compiler, in turns, and checks that the results agree."""

import argparse
import fnmatch
import re
import sys
import time
from pathlib import Path
from statistics import geometric_mean

from harness import BUILD, GCC, in_parallel, plugin, run

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "bench"
POLLY = ["clang-22", "-mllvm", "-polly"]
COMPILERS = {
    "gcc": [GCC],
    "ssaopt": [GCC, *plugin()],
    "graphite": [GCC, "-floop-nest-optimize"],
    "clang": ["clang-22"],
    "polly": POLLY,
    "polly-stripmine": [*POLLY, "-mllvm", "-polly-vectorizer=stripmine"],
}
# Tiny, in cache, a power of two, and large; and the power of n that gives the array length.
SIZES = {"square": ([4, 200, 2048, 3001], 2), "cubic": ([4, 96, 512, 901], 2),
         "solid": ([4, 30, 128, 221], 3), "quartic": ([4, 30, 64, 141], 3)}
COLUMNS = ["tiny", "cached", "2^k", "large"]


def kernels(pattern):
    for path in sorted(HERE.glob("kernels/*.c")):
        for cost, element, name in re.findall(r"// kernel: (\w+) (\w+)\nvoid (\w+)", path.read_text()):
            if any(fnmatch.fnmatch(word, glob) for word in (name, path.stem) for glob in pattern):
                yield path, name, cost, element


def build(compiler, path, flags):
    start = time.perf_counter()
    run(*COMPILERS[compiler], *flags, "-shared", "-fPIC", path, "-lm", "-o", library(compiler, path))
    return time.perf_counter() - start


def library(compiler, path):
    return FOLDER / f"{path.stem}-{compiler}.so"


def measure(kernel, compilers, column):
    """Each compiler's speed, relative to plain GCC's."""
    path, name, cost, element = kernel
    n, power = SIZES[cost][0][column], SIZES[cost][1]
    times = list(map(float, run(FOLDER / "runner", name, element, n, n ** power + 64,
                                *(library(c, path) for c in compilers)).split()))
    speeds = {compiler: times[0] / seconds for compiler, seconds in zip(compilers, times)}
    if "polly" in speeds:
        speeds["polly"] = max(speeds["polly"], speeds.pop("polly-stripmine"))
    return speeds


def summarise(title, results, columns):
    for column in columns:
        means = {compiler: geometric_mean(result[column][compiler] for result in results.values())
                 for compiler in next(iter(results.values()))[column]}
        worst = min(results, key=lambda name: results[name][column]["ssaopt"])
        versus = f"; {means['ssaopt'] / means['polly']:.2f}x Polly" if "polly" in means else ""
        print(f"{title}, {COLUMNS[column]}: "
              + ", ".join(f"{c} {m:.2f}" for c, m in means.items() if c != "gcc")
              + f"{versus}; lowest {results[worst][column]['ssaopt']:.2f} ({worst})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["*"], help="globs of kernels or files")
    parser.add_argument("--flags", default="-O3 -march=native")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--sizes", default=",".join(COLUMNS))
    options = parser.parse_args()
    compilers = list(COMPILERS)[:2 if options.no_peers else None]
    columns = [COLUMNS.index(size) for size in options.sizes.split(",")]
    chosen = list(kernels(options.kernels))
    if not chosen:
        sys.exit("no kernel has such a name")

    FOLDER.mkdir(parents=True, exist_ok=True)
    run(GCC, "-O2", HERE / "runner.c", "-lm", "-o", FOLDER / "runner")
    paths = sorted({kernel[0] for kernel in chosen})
    for compiler in compilers:
        seconds = sum(in_parallel(lambda path: build(compiler, path, options.flags.split()), paths))
        print(f"{compiler} compiles them in {seconds:.1f} s", flush=True)

    print(f"\nSpeed relative to gcc {options.flags}: ssaopt" + " (Polly)" * ("polly" in compilers))
    print(" " * 22 + "".join(f"{COLUMNS[column]:>15}" for column in columns))
    results = {}
    for kernel in chosen:
        row = results[kernel] = {column: measure(kernel, compilers, column) for column in columns}
        cells = (f"{speeds['ssaopt']:.2f}" + (f" ({speeds['polly']:.2f})" if "polly" in speeds else "")
                 for speeds in row.values())
        print(f"{kernel[1]:22}" + "".join(f"{cell:>15}" for cell in cells), " ",
              "#" * round(row[columns[-1]]["ssaopt"]), flush=True)
    print()
    summarise("all", {kernel[1]: row for kernel, row in results.items()}, columns)
    unseen = {kernel[1]: row for kernel, row in results.items() if kernel[0].stem == "written-last"}
    if unseen:
        summarise("written last", unseen, columns[-1:])


main()
