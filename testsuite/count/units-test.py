#!/usr/bin/env python3
"""A loop in a header has one row however many units use it, a library's rows join the program's,
and awkward file names and line endings change nothing."""

import os
from pathlib import Path

from harness import GCC, check, plugin, run

header = "100%s d\u00e9j\u00e0.h"
Path(header).write_text("\ufeffstatic inline int sum(int n) {\r\n  int s = 0;\r\n"
                        "  while (n > 0)\r\n    s += n--;\r\n  return s;\r\n}\r\n")
Path("a.c").write_text(f'#include "{header}"\nint a(void) {{ return sum(3); }}\n')
Path("lib.c").write_text("int lib(int n) { int s = 0; for (; n; n--) s += 2; return s; }\n")
Path("main.c").write_text(f'#include "{header}"\nint a(void), lib(int);\n'
                          "int main(void) { return a() + sum(5) + lib(6) != 33; }\n")
flags = ["-O2", "-fchecking=2", *plugin("count")]
run(GCC, *flags, "-shared", "-fPIC", "lib.c", "-o", "libloop.so")
run(GCC, *flags, "a.c", "main.c", "./libloop.so", "-o", "program")
for _ in range(2):
    run("./program", env={**os.environ, "SSAOPT_COUNTS": "my counts"})
rows = Path("my counts").read_text().splitlines()
check(rows == ["loop\tfunction\tentries\titerations\tlongest", f"{header}:3\tsum\t2\t8\t5",
               "lib.c:1\tlib\t1\t6\t6"], rows)
check(not Path("ssaopt.counts").exists(), "the default file was written too")
output = run("./program", env={**os.environ, "SSAOPT_COUNTS": "missing/counts"})
check("missing/counts: No such file" in output, output)
