#!/usr/bin/env python3
"""Seconds to compile each kernel alone at -O3 -march=native. Usage: compile-time.py [GLOB...]"""

import subprocess
import sys
import time
from statistics import geometric_mean

from harness import BUILD, run
from kernels import COMPILERS, kernels

PATIENCE = 3
source = BUILD / "bench" / "alone.c"
source.parent.mkdir(exist_ok=True)


def seconds(compiler):
    start = time.perf_counter()
    try:
        run(*COMPILERS[compiler], "-O3", "-march=native", "-c", source, "-o", source.with_suffix(".o"),
            timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        pass
    return time.perf_counter() - start


print(f"{'':24}{'gcc':>8}{'ssaopt':>8}{'polly':>8}   (stopped after {PATIENCE} s)")
ratios = {}
for kernel in kernels(sys.argv[1:] or ["*"]):
    source.write_text(kernel.text)
    times = [seconds(compiler) for compiler in ["gcc", "ssaopt", "polly"]]
    ratios[kernel.name] = times[1] / times[2]
    print(f"{kernel.name:24}" + "".join(f"{each:8.2f}" for each in times), flush=True)
worst = max(ratios, key=ratios.get)
print(f"ssaopt over Polly: mean {geometric_mean(ratios.values()):.2f}, above 1 for "
      f"{sum(ratio > 1 for ratio in ratios.values())} of {len(ratios)}, "
      f"highest {ratios[worst]:.2f} ({worst})")
