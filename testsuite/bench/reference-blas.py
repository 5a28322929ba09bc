#!/usr/bin/env python3
"""What the plugin does for the level-3 routines of the unmodified reference BLAS, at n = 601."""

from pathlib import Path
from statistics import geometric_mean

import debian
from harness import BUILD, check, fortran_compiler, in_parallel, plugin, run

FOLDER = BUILD / "bench"
FOLDER.mkdir(exist_ok=True)
sources = [debian.source("lapack") / "BLAS/SRC" / f"{name}.f"
           for name in ["dgemm", "dsymm", "dsyrk", "dsyr2k", "dtrmm", "dtrsm", "lsame", "xerbla"]]
builds = {FOLDER / "blas-plain": [], FOLDER / "blas-ssaopt": plugin()}
in_parallel(lambda program: run(fortran_compiler(), "-O3", "-march=native", "-ffp-contract=off",
                                *builds[program], *sources, Path(__file__).with_name("level-3.f90"),
                                "-o", program), builds)
rounds = [[row.split(",") for row in run(program).splitlines()] for _ in range(3) for program in builds]
gains = []
for rows in zip(*rounds):
    names, seconds, bits = zip(*rows)
    check(len(set(bits)) == 1, f"{names[0]} gives other bits")
    gains.append(min(map(float, seconds[::2])) / min(map(float, seconds[1::2])))
    print(f"d{names[0]} {gains[-1]:6.2f}")
print(f"geometric mean {geometric_mean(gains):.2f}")
