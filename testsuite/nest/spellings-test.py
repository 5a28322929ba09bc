#!/usr/bin/env python3
"""Each spelling of a kernel is optimised as a whole, gets past its guard, and gives the bits of the
plain flat one."""

import re
from pathlib import Path

import spellings
from harness import GCC, ROOT, check, run

N = 131
Path("driver.c").write_text(f"""#include "{ROOT}/testsuite/nest/checked.h"
#include <dlfcn.h>
int main(int argc, char **argv) {{
  double *a = numbers({N * N}), *b = numbers({N * N}), *c = numbers({N * N});
  for (int i = 0; i < {N * N}; i += {N + 1}) a[i] += {N};
  ((void (*)(int, double *, double *, double *))dlsym(dlopen(argv[1], RTLD_NOW), "kernel"))({N}, a, b, c);
  show_and_free(c, {N * N});
}}""")
run(GCC, "driver.c", "-o", "driver")


def result(library):
    return run("./driver", library)


failures = []
for kernel in spellings.KERNELS:
    built = spellings.build(kernel, N, Path.cwd(),
                            ["-O2", "-march=native", "-ffp-contract=off", "-fchecking=2"], ["log-paths"])
    run(GCC, "-shared", "-fPIC", f"{kernel}-flat.c", "-lm", "-o", f"{kernel}.so")
    expected = result(Path(f"{kernel}.so").resolve())
    for name, (library, remarks) in built.items():
        wanted = "vectorised" if kernel == "columns" else "packed"
        output = result(library)
        printed = re.sub(r".*: ssaopt: .*\n", "", output)
        if wanted not in remarks or "the new loops ran" not in output or printed != expected:
            failures.append(f"{kernel}, {name}: {remarks or 'no remark'}\n{output}")
check(not failures, "\n".join(failures))
