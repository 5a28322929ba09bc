#!/usr/bin/env python3
"""Very deep or very wide nests get a remark or a plan within caps on time and memory, and fast paths
stay within the stack."""

import re
import resource
from pathlib import Path

from harness import GCC, ROOT, check, plugin, run


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


def remarks(source):
    Path("big.c").write_text(source)
    return run(GCC, "-O2", "-march=native", "-S", "-fopt-info-optimized-missed", *plugin(), "big.c",
               timeout=120, preexec_fn=cap)


def deep(levels):
    loops = "".join(f"for (int i{n} = i{n - 1}; i{n} < n[{n}] + i{n // 2}; i{n}++)\n"
                    for n in range(1, levels + 1))
    index = " + ".join(f"{n} * i{n}" for n in range(1, levels + 1))
    return ("void f(const int *n, double *a, double *b) { int i0 = 0;\n"
            f"{loops}a[{index}] += b[i1] * a[i{levels}]; }}")


check("ssaopt-nest" in remarks(deep(6)), "no remark for six levels")
check("8 levels" in remarks(deep(12)), "twelve levels are not refused")
body = "".join(f"for (int j = 0; j < n[{s}]; j++) a[j][i + {s}] += a[j][i];\n" for s in range(200))
check("missed: ssaopt-nest: it has more than" in remarks(
    f"void f(int *n, int m, double a[][m]) {{ for (int i = 0; i < m; i++) {{\n{body}}} }}"), "200 loops")
for count, line in [(300, "if (i > {0}) a[j][i + {0}] += a[i][j];"), (300, "a[j + n[{0}]][i] += 1;"),
                    (20, "if (i + j < n[{0}]) a[j][i] += {0};"),
                    (40, "for (int k = 0; k < m; k++) c[{0}][i][j] += a[i][k] * a[k][j + {0}];")]:
    body = "\n".join(map(line.format, range(count)))
    source = ("void f(const int *n, int m, double a[][m], double c[][m][m]) {"
              f"for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) {{\n{body}}} }}")
    check("ssaopt-nest" in remarks(source), line)

run(GCC, "-O2", "-march=native", "-fstack-usage", "-c", *plugin(),
    ROOT / "testsuite/bench/kernels/products.c")
frames = {name: int(size) for name, size in re.findall(r":([\w.]+)\t(\d+)", Path("products.su").read_text())}
check(any(size > 10000 for size in frames.values()), "no fast path has a panel")
check(all(size <= (65536 if ".nest" in name else 512) for name, size in frames.items()), frames)
