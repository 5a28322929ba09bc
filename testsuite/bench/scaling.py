#!/usr/bin/env python3
"""The plugin's own time as one function gets ten times the loops."""

import re

from harness import BUILD, GCC, plugin, run

CASES = {
    "extract=loops": ("for (int i = 0; i < n; i++) s += a[i] ^ %d;\n", [1000, 10000]),
    "count": ("for (int i = 0; i < n; i++) s += a[i] ^ %d;\n", [1000, 10000]),
    "nest": ("for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i * n + j] += %d;\n", [50, 500]),
}
source = BUILD / "bench" / "many.c"
source.parent.mkdir(exist_ok=True)
for argument, (loop, counts) in CASES.items():
    for count in counts:
        source.write_text("int f(int n, int *a) { int s = 0;\n" + "".join(loop % (n + 1) for n in range(count))
                          + "return s; }\n")
        level = "-O1" if argument == "nest" else "-O0"
        report = run(GCC, level, "-S", "-ftime-report", *plugin(argument), source, "-o", source.with_suffix(".s"))
        spent = re.search(r"plugin execution *: *([\d.]+)", report)
        print(f"{argument:14}{count:6} loops: {float(spent[1]) if spent else 0:.2f} s", flush=True)
