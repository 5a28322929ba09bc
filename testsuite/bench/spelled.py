#!/usr/bin/env python3
"""How much slower each spelling of a kernel runs than the best one."""

import os
from pathlib import Path

import spellings
from harness import BUILD, GCC, run

N = 600
FOLDER = BUILD / "bench" / "spellings"
FOLDER.mkdir(parents=True, exist_ok=True)
run(GCC, "-O2", Path(__file__).parent / "runner.c", "-lm", "-o", FOLDER / "runner")
for kernel in spellings.KERNELS:
    built = spellings.build(kernel, N, FOLDER, ["-O3", "-march=native"])
    # All share one process. Those that copy the data get other pages, so it takes many to even out.
    runs = [run(FOLDER / "runner", "kernel", "double", N, N * N, *(library for library, _ in built.values()),
                env={**os.environ, "TIMING": "1"}).split() for _ in range(24)]
    times = {name: min(map(float, each)) for name, each in zip(built, zip(*runs))}
    best = min(times.values())
    print(f"{kernel}:", ", ".join(f"{name} {seconds / best:.2f}" for name, seconds in times.items()),
          flush=True)
