#!/usr/bin/env python3
"""The plugin's own time as one function gets ten times the loops, or the blocks."""

import re

from harness import BUILD, GCC, plugin, run

CASES = {
    "extract=loops": ("for (int i = 0; i < n; i++) s += a[i] ^ %d;\n", [1000, 10000]),
    "count": ("for (int i = 0; i < n; i++) s += a[i] ^ %d;\n", [1000, 10000]),
    "nest": ("for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i * n + j] += %d;\n", [50, 500]),
}
source = BUILD / "bench" / "many.c"
source.parent.mkdir(exist_ok=True)


def seconds(argument):
    report = run(GCC, "-O1" if argument == "nest" else "-O0", "-S", "-ftime-report", *plugin(argument),
                 source, "-o", source.with_suffix(".s"))
    spent = re.search(r"plugin execution *: *([\d.]+)", report)
    return float(spent[1]) if spent else 0


for argument, (loop, counts) in CASES.items():
    for count in counts:
        source.write_text("int f(int n, int *a) { int s = 0;\n"
                          + "".join(loop % (n + 1) for n in range(count))
                          + "return s; }\n")
        print(f"{argument:14}{count:6} loops: {seconds(argument):.2f} s", flush=True)

nest = CASES["nest"][0] % 1
for count in [5000, 50000]:
    branches = "if (*flag) *flag = 2;\n" * (count // 2)
    source.write_text(f"void f(int n, int *a, volatile int *flag) {{ for (int t = 0; t < n; t++) {{\n"
                      f"{branches}{nest}{branches}}} }}\n")
    print(f"nest, among {2 * count:6} blocks: {seconds('nest'):.2f} s", flush=True)
