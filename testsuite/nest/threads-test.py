#!/usr/bin/env python3
"""With `threads`, nests give the same bits and errno on as many threads as OMP_NUM_THREADS says,
and small ones start none."""

import os
import re
from pathlib import Path

from harness import GCC, ROOT, check, plugin, run

Path("in.c").write_text("""#include "checked.h"
#include <errno.h>
#include <math.h>
KERNEL void product(int n, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
      c[i * n + j] = sqrt(sum - (i == n - 2 ? 1e9 : 0)) > 0 ? sum : n;
    }
}
KERNEL void factor(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k] + n;
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
}
KERNEL void diffuse(int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < n / 8; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = (a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = (b[i][j - 1] + b[i][j + 1] + b[i - 1][j] + b[i + 1][j]) / 4;
  }
}
KERNEL void intervals(int n, double a[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++) a[i][j] = a[i][j] * 0.5 + (a[i][k] + a[k + 1][j]) * 0.25;
}
KERNEL void paths(int n, double d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = d[i][j] * 0.5 + (d[i][k] + d[k][j]) * 0.25;
}
int main(int argc, char **argv) {
  const int n = atoi(argv[1]);
  double *a = numbers(n * n), *c = numbers(n * n);
  product(n, c, a);
  printf("errno %d\\n", errno);
  factor(n, (void *)a);
  diffuse(n, (void *)a, (void *)c);
  intervals(n, (void *)a);
  paths(n, (void *)c);
  show_and_free(a, n * n);
  show_and_free(c, n * n);
  char line[200];
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    if (sscanf(line, "Threads: %d", &argc))
      printf("%d\\n", argc);
}
""")
flags = ["-O2", "-g", "-ffp-contract=off", f"-I{ROOT}/testsuite/nest", "in.c", "-lm"]
run(GCC, *flags, "-o", "plain")
remarks = run(GCC, *flags, *plugin("threads"), "-fchecking=2", "-fcompare-debug", "-fopt-info", "-fopenmp",
              "-o", "threaded")
check(dict(re.findall(r":(\d+):.*threads (along '.'|in a pipeline)", remarks))
      == {"5": "along 'j'", "33": "along 'i'", **dict.fromkeys(["13", "20", "28"], "in a pipeline")}, remarks)
for n, offered, started in [(301, 1, 1), (301, 2, 2), (600, 5, 5), (20, 5, 1)]:
    *expected, alone = run("./plain", n).splitlines()
    output = run("./threaded", n,
                 env=dict(os.environ, OMP_NUM_THREADS=str(offered), OMP_WAIT_POLICY="passive"))
    check(expected[0] == "errno 33" and output.splitlines() == [*expected, str(int(alone) + started - 1)],
          f"{n}, {offered}: {output}")
