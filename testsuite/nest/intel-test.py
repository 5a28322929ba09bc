#!/usr/bin/env python3
"""Under Intel's tuning, dense tiles use the longest vectors unless the user has chosen a width, and
the size of L3, which `-march=native` passes for that of L2, does not set the size of blocks."""

from pathlib import Path

from harness import EMULATOR, GCC, check, plugin, run
from kernels import kernels


def assembly(name, *flags):
    Path("in.c").write_text(next(kernels([name])).text)
    return run(GCC, "-O3", "-march=skylake-avx512", "-fchecking=2", *plugin(), *flags,
               "-S", "in.c", "-o", "-")


def with_l2(kilobytes):
    return assembly("jacobi", f"--param=l2-cache-size={kilobytes}")


if not EMULATOR:
    for name in ["matrix_product", "fir_filter", "jacobi"]:
        check("%zmm" in assembly(name), f"{name} has short vectors")
        check("%zmm" not in assembly(name, "-mprefer-vector-width=256"), f"{name} ignores the user's width")
    for name in ["gravity", "cholesky", "transpose"]:
        check("%zmm" not in assembly(name), f"{name} has long vectors")
    check(with_l2(36608) == with_l2(512) != with_l2(1024), "blocks do not follow the size of L2")
