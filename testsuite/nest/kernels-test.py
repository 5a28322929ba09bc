#!/usr/bin/env python3
"""Every benchmark kernel gives the plain build's bits, at sizes on both sides of each tile, and
its new loops run at one of them."""

import re
from pathlib import Path

from harness import GCC, ROOT, check, in_parallel, plugin, run
from kernels import kernels

DRIVER = """
#include "%s"
int main(void) {
  const int sizes[] = {%s};
  for (int size = 0; size < COUNT(sizes); size++) {
    const long n = sizes[size], cells = n * n * %s + 64;
    %s *arrays[4];
    for (int which = 0; which < 4; which++) {
      double *values = numbers(cells);
      arrays[which] = malloc(cells * sizeof **arrays);
      for (long i = 0; i < cells; i++)
        arrays[which][i] = values[i] * %s + (i %% (n + 1) ? 0 : 4 * n);
    }
    void %s(int, void *, void *, void *, void *);
    %s((int)n, arrays[0], arrays[1], arrays[2], arrays[3]);
    for (int which = 0; which < 4; which++)
      show(arrays[which], cells * sizeof **arrays);
  }
}
"""
SIZES = {"square": ("1, 2, 9, 50, 811", "1"), "cubic": ("1, 9, 50, 187", "1"),
         "solid": ("1, 9, 97", "n"), "quartic": ("1, 9, 43", "n")}


def compare(path):
    common = [GCC, "-march=native", "-ffp-contract=off", "-c", path]
    run(*common, "-O1", "-o", f"{path.stem}-plain.o")
    remarks = run(*common, "-O2", *plugin("log-paths"), "-fchecking=2", "-fopt-info",
                  "--param=l2-cache-size=1024", "-o", f"{path.stem}-fast.o")
    own = [(kernel.cost, kernel.element, kernel.name) for kernel in kernels([path.stem])]
    log = ""
    for cost, element, name in own:
        Path(f"{name}.c").write_text(DRIVER % (ROOT / "testsuite/nest/checked.h", *SIZES[cost], element,
                                               "50" if element == "int" else "1", name, name))
        run(GCC, "-O1", "-c", f"{name}.c")
        outputs = set()
        for build in ["plain", "fast"]:
            run(GCC, f"{name}.o", f"{path.stem}-{build}.o", "-lm", "-o", name)
            output = run(f"./{name}")
            log += output
            outputs.add(re.sub(r".*: ssaopt: .*\n", "", output))
        check(len(outputs) == 1, f"{name} gives other bits")
    check(2 * remarks.count("ssaopt-nest") > len(own), f"most of {path.name} is left alone")
    for line in re.findall(r":(\d+):\d+: optimized: ssaopt-", remarks):
        check(f":{line}: ssaopt: the new loops ran" in log, f"{path.name}:{line} never gets past its guard")


in_parallel(compare, sorted((ROOT / "testsuite/bench/kernels").glob("*.c")))
