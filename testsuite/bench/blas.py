#!/usr/bin/env python3
"""The plainly written matrix product beside single-threaded OpenBLAS."""

import os
from pathlib import Path

from harness import BUILD, GCC, plugin, run

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "bench"
FOLDER.mkdir(exist_ok=True)
run(GCC, "-O2", HERE / "runner.c", "-lm", "-o", FOLDER / "runner")
run(GCC, "-O2", "-shared", "-fPIC", HERE / "openblas.c", "-lopenblas", "-o", FOLDER / "openblas.so")
run(GCC, "-O3", "-march=native", *plugin(), "-shared", "-fPIC", HERE / "kernels/products.c",
    "-o", FOLDER / "product.so")

# OpenBLAS does not recognise the newest processors, so name the kernels for the same instructions.
core = "SkylakeX" if "avx512f" in Path("/proc/cpuinfo").read_text() else "Haswell"
environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
for n in [100, 700, 1200, 2000]:
    blas, ours = map(float, run(FOLDER / "runner", "matrix_product", "double", n, n * n,
                                FOLDER / "openblas.so", FOLDER / "product.so",
                                env={**environment, "OPENBLAS_CORETYPE": core}).split())
    print(f"n = {n}: ssaopt {2e-9 * n ** 3 / ours:.0f} GFLOP/s, OpenBLAS ({core}) "
          f"{2e-9 * n ** 3 / blas:.0f}, ratio {blas / ours:.2f}")
