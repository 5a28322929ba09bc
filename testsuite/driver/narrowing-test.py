#!/usr/bin/env python3
"""The manual's commands narrow a planted fault down to one function and one transformation."""

import os
import re
from pathlib import Path

from harness import EMULATOR, GCC, PLUGIN, ROOT, check, run

# The fault is the program's own: 'scale' breaks its promise of restrict, so its order matters.
NEST = "for (int j = 0; j < n; j++) for (int i = 1; i < n; i++) %s[i * n + j] += %s[i * n - n + j];\n"
Path("kernel.c").write_text(f"""static unsigned x[64 * 65], y[64 * 65];
__attribute__((noipa)) void before(int n) {{
  {NEST % ("y", "y")}}}
__attribute__((noipa)) void scale(int n, unsigned *restrict a, unsigned *restrict b) {{
  {NEST % ("y", "y")}  {NEST % ("a", "b")}  {NEST % ("y", "y")}}}
int main(void) {{
  x[2] = 1;
  before(64);
  scale(64, x, x + 1);
  return x[65] != 1 || x[128] != 0;
}}
""")
Path("check").write_text(f"#!/bin/sh\nexec {' '.join(EMULATOR)} ./a.out\n")
Path("check").chmod(0o755)

page = (ROOT / "docs/faults.md").read_text()
script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
script = script.replace("gcc -O2 -fplugin=ssaopt.so",
                        f"{GCC} -O2 -fplugin=ssaopt.so -fplugin-arg-ssaopt-force")
output = run("sh", "-c", script, env={**os.environ, "LD_LIBRARY_PATH": str(PLUGIN.parent)})
check(re.fullmatch(r"scale\nkernel.c:7:\d+: optimized: ssaopt-nest: .*\n", output), output)
