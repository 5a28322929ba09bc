#!/usr/bin/env python3
"""Each spelling of a kernel is optimised as a whole, and gives the bits of the plain flat one."""

import ctypes
import random
from pathlib import Path

import spellings
from harness import GCC, check, run

N = 101
rng = random.Random(1)
data = [[rng.random() + N * (i % (N + 1) == 0) for i in range(N * N)] for _ in "abc"]


def result(library):
    arrays = [(ctypes.c_double * (N * N))(*values) for values in data]
    ctypes.CDLL(str(library)).kernel(N, *arrays)
    return bytes(arrays[2])


failures = []
for kernel in spellings.KERNELS:
    built = spellings.build(kernel, N, Path.cwd(), ["-O2", "-march=native", "-ffp-contract=off", "-fchecking=2"])
    run(GCC, "-shared", "-fPIC", f"{kernel}-flat.c", "-lm", "-o", f"{kernel}.so")
    expected = result(Path(f"{kernel}.so").resolve())
    for name, (library, remarks) in built.items():
        wanted = "vectorised" if kernel == "columns" else "packed"
        if wanted not in remarks or result(library) != expected:
            failures.append(f"{kernel}, {name}: {remarks or 'no remark'}")
check(not failures, "\n".join(failures))
