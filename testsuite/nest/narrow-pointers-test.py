#!/usr/bin/env python3
"""With 32-bit pointers, the load of the element before is seen to depend on the last store."""

from pathlib import Path

from harness import EMULATOR, GCC, check, plugin, run

Path("in.c").write_text("""void f(int n, double *x) {
  for (int t = 0; t < n; t++)
    for (int i = 1; i < n; i++)
      x[i] = x[i - 1] * 0.5;
}""")
run(GCC, "-mabi=ilp32" if EMULATOR else "-m32", "-O2", "-S", "-fchecking=2", *plugin("force", "dump=nest"),
    "in.c")
dump = next(Path().glob("*ssaopt-nest")).read_text()
check("-> x_0[-1 + i1]" in dump and "4294967296" in dump, dump[:3000])
