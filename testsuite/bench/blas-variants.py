#!/usr/bin/env python3
"""What the plugin does for each variant of the level-2 and level-3 routines of two unmodified BLAS
libraries: the reference one in Fortran, and GSL's in C."""

import argparse
import fnmatch
import itertools
import re
from pathlib import Path
from statistics import geometric_mean

import debian
from harness import BUILD, GCC, fortran_compiler, in_parallel, plugin, run

FOLDER = BUILD / "bench" / "blas"
SIZES = {2: [4, 16, 50, 200, 2001], 3: [4, 16, 40, 100, 401]}  # By level.
BUILDS = {"plain": [], "ssaopt": plugin()}
OPTIONS = {"order": ["RowMajor"], "side": ["Left", "Right"], "uplo": ["Upper", "Lower"],
           "trans": ["NoTrans", "Trans"], "diag": ["NonUnit"]}
ARRAYS = {"a": "a", "ap": "a", "b": "b", "x": "b", "c": "c", "y": "c"}


class Reference:
    def __init__(self):
        self.folder, self.compiler, self.header = debian.source("lapack") / "BLAS/SRC", fortran_compiler(), ""
        self.sources = [self.folder / "lsame.f", self.folder / "xerbla.f"]
        takes_matrix = re.compile(r"\n +SUBROUTINE \w+\(([^)]*\bAP?\b[^)]*)")
        self.parameters = {path.stem: re.findall(r"\w+", found[1]) for path in sorted(self.folder.glob("*.f"))
                           if (found := takes_matrix.search(path.read_text()))}

    def source(self, routine):
        return self.folder / f"{routine}.f"

    def call(self, routine, values):
        passed = [f'"{value[0]}"' if value[0].isupper() else value if value in ("a", "b", "c", "factor")
                  else f"&(int){{{value}}}" for value in values]
        types = ["const void *"] * len(passed)
        return f"void {routine}_({', '.join(types)}); {routine}_({', '.join(passed)})"


class Gsl:
    def __init__(self):
        self.folder, self.compiler = debian.source("gsl"), GCC
        self.header, self.sources = "#include <gsl/gsl_cblas.h>\n", [self.source("xerbla")]
        prototypes = re.findall(r"void cblas_(\w+)\((const enum CBLAS_ORDER[^)]*)\)",
                                (self.folder / "cblas/gsl_cblas.h").read_text())
        self.declarations = {routine: text.split(",") for routine, text in prototypes}
        self.parameters = {routine: [re.search(r"\w+$", each)[0] for each in declarations]
                           for routine, declarations in self.declarations.items()}
        (FOLDER / "gsl").mkdir(exist_ok=True)
        (FOLDER / "config.h").touch()
        for header in [*self.folder.glob("gsl_*.h"), *self.folder.glob("*/gsl_*.h")]:
            (FOLDER / "gsl" / header.name).write_bytes(header.read_bytes())

    def source(self, routine):
        return self.folder / "cblas" / f"{routine}.c"

    def call(self, routine, values):
        passed = [f"Cblas{value}" if value[0].isupper()
                  else "*factor" if value == "factor" and "*" not in own else value
                  for value, own in zip(values, self.declarations[routine])]
        return f"cblas_{routine}({', '.join(passed)})"


def choices(routine, name):
    """The values to try for one parameter."""
    if option := OPTIONS.get(re.sub(r"(?<=trans)[ab]", "", name)):
        return ["ConjTrans" if value == "Trans" and routine[1:4] == "her" else value for value in option]
    if name in ("alpha", "beta"):
        return ["factor"]
    is_band_width = routine[2] == "b" and name[0] == "k"
    return [ARRAYS.get(name, "1" if name.startswith("inc") else "n / 4" if is_band_width else "n")]


def variants(library, globs):
    """By name: the routine, and a call of it."""
    found = {}
    for routine, names in library.parameters.items():
        if any(fnmatch.fnmatch(routine, glob) for glob in globs):
            options = [choices(routine, name.lower()) for name in names]
            for values in itertools.product(*options):
                letters = "".join(value[0] for value, option in zip(values, options) if len(option) > 1)
                found[f"{routine}_{letters or 0}"] = routine, library.call(routine, values)
    return found


def element_of(routine):
    return "double" if routine[0] in "dz" else "float"


def build(library, name, calls, flags):
    callers = FOLDER / f"{name}.c"
    callers.write_text(library.header + "".join(
        f"void {variant}(int n, void *a, void *b, void *c) {{\n"
        f"  static const {element_of(routine)} factor[] = {{0.75, 0.5}};\n  {call};\n}}\n"
        for variant, (routine, call) in calls.items()))
    run(GCC, "-O2", "-fPIC", f"-I{FOLDER}", "-c", callers, "-o", callers.with_suffix(".o"))
    run(library.compiler, *flags, "-ffp-contract=off", *BUILDS[name], "-w", "-shared", "-fPIC", f"-I{FOLDER}",
        callers.with_suffix(".o"), *library.sources,
        *sorted({library.source(routine) for routine, _ in calls.values()}), "-lm",
        "-o", callers.with_suffix(".so"))


def gain(variant, routine, n):
    elements = n * n * (2 if routine[0] in "cz" else 1) + 64
    plain, ours = map(float, run(FOLDER / "runner", variant, element_of(routine), n, elements,
                                 *(FOLDER / f"{name}.so" for name in BUILDS)).split())
    return plain / ours


def print_table(level, calls):
    rows = []
    print(f"level {level}, n =  " + "".join(f"{n:7}" for n in SIZES[level]))
    for variant, routine in calls.items():
        rows.append([gain(variant, routine, n) for n in SIZES[level]])
        print(f"{variant:14}" + "".join(f"{each:7.2f}" for each in rows[-1]), flush=True)
    for title, summary in [("geometric mean", geometric_mean), ("lowest", min)]:
        print(f"{title:14}" + "".join(f"{summary(column):7.2f}" for column in zip(*rows)))


def main():
    libraries = {"reference": Reference, "gsl": Gsl}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=libraries)
    parser.add_argument("routines", nargs="*", default=["d*"], help="globs; complex routines start with z")
    parser.add_argument("--flags", default="-O3 -march=native")
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    library = libraries[options.library]()
    calls = variants(library, options.routines)
    run(GCC, "-O2", Path(__file__).with_name("runner.c"), "-lm", "-o", FOLDER / "runner")
    in_parallel(lambda name: build(library, name, calls, options.flags.split()), BUILDS)
    for level in SIZES:
        if chosen := {variant: routine for variant, (routine, _) in calls.items()
                      if (routine[-1] in "mk") == (level == 3)}:
            print_table(level, chosen)


main()
