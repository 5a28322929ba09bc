#!/usr/bin/env python3
"""What the plugin does for the level-2 and level-3 routines of GSL's unmodified CBLAS, in each of their
variants. Usage: cblas.py [--flags=FLAGS] [GLOB...]"""

import argparse
import fnmatch
import itertools
import re
from pathlib import Path
from statistics import geometric_mean

import debian
from harness import BUILD, GCC, in_parallel, plugin, run

FOLDER = BUILD / "bench" / "cblas"
GSL = debian.source("gsl")
SIZES = {2: [4, 16, 50, 200, 2001], 3: [4, 16, 40, 100, 401]}  # By level.
BUILDS = {"plain": [], "ssaopt": plugin()}
OPTIONS = {"order": ["RowMajor"], "side": ["Left", "Right"], "uplo": ["Upper", "Lower"],
           "transpose": ["NoTrans", "Trans"], "diag": ["NonUnit"]}
ARRAYS = {"A": "a", "Ap": "a", "B": "b", "X": "b", "C": "c", "Y": "c"}


def choices(routine, declaration):
    """The arguments to try for one parameter."""
    name = re.search(r"\w+$", declaration)[0]
    if option := re.search(r"CBLAS_(\w+)", declaration):
        return ["Cblas" + ("ConjTrans" if value == "Trans" and routine[1:4] == "her" else value)
                for value in OPTIONS[option[1].lower()]]
    if name in ("alpha", "beta"):
        return ["factor" if "*" in declaration else "factor[0]"]
    is_band_width = routine[2] == "b" and name[0] == "K"
    return [ARRAYS.get(name, "1" if name.startswith("inc") else "n / 4" if is_band_width else "n")]


def variants(globs):
    """By name: the routine, its level, and a call of it."""
    found = {}
    for routine, text in re.findall(r"void cblas_(\w+)\((const enum CBLAS_ORDER[^)]*)\)",
                                    (GSL / "cblas/gsl_cblas.h").read_text()):
        if not any(fnmatch.fnmatch(routine, glob) for glob in globs):
            continue
        options = [choices(routine, declaration.strip()) for declaration in text.split(",")]
        for arguments in itertools.product(*options):
            letters = "".join(chosen[5] for chosen, all in zip(arguments, options) if len(all) > 1)
            level = 3 if routine[-1] in "mk" else 2
            found[f"{routine}_{letters}"] = routine, level, f"cblas_{routine}({', '.join(arguments)})"
    return found


def build(name, calls, flags):
    callers = FOLDER / f"{name}.c"
    callers.write_text("#include <gsl/gsl_cblas.h>\n" + "".join(
        f"void {variant}(int n, void *a, void *b, void *c) {{\n"
        f"  static const {element_of(routine)} factor[] = {{0.75, 0.5}};\n  {call};\n}}\n"
        for variant, (routine, _, call) in calls.items()))
    sources = [GSL / "cblas" / f"{routine}.c" for routine in {"xerbla", *(call[0] for call in calls.values())}]
    run(GCC, *flags, "-ffp-contract=off", *BUILDS[name], "-w", "-shared", "-fPIC", f"-I{FOLDER}", callers,
        *sorted(sources), "-lm", "-o", callers.with_suffix(".so"))


def element_of(routine):
    return "double" if routine[0] in "dz" else "float"


def gain(variant, routine, n):
    elements = n * n * (2 if routine[0] in "cz" else 1) + 64
    plain, ours = map(float, run(FOLDER / "runner", variant, element_of(routine), n, elements,
                                 *(FOLDER / f"{name}.so" for name in BUILDS)).split())
    return plain / ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("routines", nargs="*", default=["d*", "z*"])
    parser.add_argument("--flags", default="-O3 -march=native")
    options = parser.parse_args()
    calls = variants(options.routines)
    (FOLDER / "gsl").mkdir(parents=True, exist_ok=True)
    (FOLDER / "config.h").touch()
    for header in [*GSL.glob("gsl_*.h"), *GSL.glob("*/gsl_*.h")]:
        (FOLDER / "gsl" / header.name).write_bytes(header.read_bytes())
    run(GCC, "-O2", Path(__file__).with_name("runner.c"), "-lm", "-o", FOLDER / "runner")
    in_parallel(lambda name: build(name, calls, options.flags.split()), BUILDS)

    for level, sizes in SIZES.items():
        rows = []
        print(f"level {level}, n =  " + "".join(f"{n:7}" for n in sizes))
        for variant, (routine, own_level, _) in calls.items():
            if own_level == level:
                rows.append([gain(variant, routine, n) for n in sizes])
                print(f"{variant:14}" + "".join(f"{each:7.2f}" for each in rows[-1]), flush=True)
        for title, summary in [("geometric mean", geometric_mean), ("lowest", min)] if rows else []:
            print(f"{title:14}" + "".join(f"{summary(column):7.2f}" for column in zip(*rows)))


main()
