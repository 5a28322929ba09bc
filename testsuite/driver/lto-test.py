#!/usr/bin/env python3
"""Under -flto a nest is optimised at link time, across files. A link without the plugin is right."""

from pathlib import Path

from harness import GCC, ROOT, check, plugin, run

Path("element.c").write_text("double *at(double *a, int n, int i, int j) { return &a[i * n + j]; }\n")
Path("main.c").write_text(f"""#include "{ROOT}/testsuite/nest/checked.h"
double *at(double *a, int n, int i, int j);
int main(int argc, char **argv) {{
  const int n = 90 + argc;
  double *a = numbers(n * n), *c = numbers(n * n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        *at(c, n, i, j) += *at(a, n, i, k) * *at(a, n, k, j);
  show_and_free(c, n * n);
}}""")
flags = ["-O2", "-g", "-ffp-contract=off", "-fchecking=2"]
run(GCC, *flags, "element.c", "main.c", "-o", "program")
expected = run("./program")
for early in [[], ["extract=cold", "regions"]]:
    run(GCC, *flags, "-flto", *plugin(*early), "-c", "element.c", "main.c")
    for late in [[], plugin("force", "report=pages"), plugin("force", "threads", "forward", "hoist")]:
        remarks = run(GCC, *flags, "-flto", "-fopt-info", *late, "element.o", "main.o", "-lgomp",
                      "-o", "program")
        check(("register tile" in remarks) == bool(late), remarks)
        check(run("./program") == expected, f"the result differs with {early} and {late}")
check("register tile" in next(Path("pages").iterdir()).read_text(), "the link wrote no report")
