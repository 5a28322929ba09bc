#!/usr/bin/env python3
"""Extracted code keeps its parent's settings, goes to the right section, and can be debugged."""

import re
from pathlib import Path

from harness import EMULATOR, GCC, check, plugin, run

Path("in.c").write_text("""#include <stdio.h>
#include <stdlib.h>
__attribute__((noipa)) int scaled_sum(const int *values, int count, int scale) {
  int sum = 0, seen[2] = {7, 8};
  for (int i = 0; i < count; i++) {
    seen[i & 1] += printf("%d ", values[i]);
    sum += values[i] * scale;
  }
  return sum + seen[0];
}
__attribute__((target(TARGET), section(".text.own"), no_sanitize("address"))) void wide(int *a, int n) {
  for (int i = 0; i < n; a[i++]++)
    a[i] = CRC(a[i], i);
}
int checked(int v) {
  if (v < 0) {
    fprintf(stderr, "%d is negative\\n", v);
    fprintf(stderr, "and %d is its square\\n", v * v);
    abort();
  }
  return v;
}
int main(void) { return scaled_sum((int[]){5, 6}, 2, 3) != 42; }
""".replace("TARGET", '"+crc"' if EMULATOR else '"sse4.2"')
   .replace("CRC", "__builtin_aarch64_crc32cw" if EMULATOR else "__builtin_ia32_crc32si"))

# The host's gdb runs only the host's programs.
for level in [] if EMULATOR else ["-O0", "-O2"]:
    run(GCC, level, "-g", "-fchecking=2", *plugin("extract=loops"), "in.c", "-o", "program")
    session = run("gdb", "-batch", "-nx", *(f"-ex={command}" for command in [
        "break in.c:6", "run", "continue", "backtrace", "print i", "print sum", "print seen"]), "./program")
    check(re.search(r"#0 +scaled_sum \(.*count=(count@entry=)?2.*\) at in.c:6\n", session), session)
    check(re.search(r"#0 .*scale=(scale@entry=)?3", session), session)
    check(re.search(r"#1 .* in scaled_sum \(.*\) at in.c:5\n#2 .* in main ", session), session)
    check("$1 = 1\n$2 = 15\n$3 = {9, 8}" in session, session)

run(GCC, "-O2", "-fsanitize=address", *plugin("extract=loops"), "-S", "in.c")
loop = re.search(r"\.section\t\.text\.own.*?\nwide\.loop12\.0:(.*?)\.size", Path("in.s").read_text(), re.S)
check(loop and "asan" not in loop[1], "the loop of 'wide' lost its section or its sanitizer setting")

run(GCC, "-O2", "-fchecking=2", *plugin("extract=cold"), "-c", "in.c")
check(re.search(r"\.text\.unlikely\s.*checked\.unlikely17", run("objdump", "-t", "in.o")), "nothing is cold")

Path("rare.c").write_text("""#include <stdio.h>
int main(int argc, char **argv) {
  for (int i = 0; i < 1000; i++)
    if (argc == 3 && i == argv[2][0]) {
      printf("%d of %s\\n", i, argv[0]);
      printf("%d and %d\\n", i * argc, i / argc);
    } else if (argc > 1) {
      puts(argv[1]);
    }
}
""")
run(GCC, "-O2", "-fprofile-generate", "rare.c", "-o", "rare")
run("./rare", "x")
remarks = run(GCC, "-O2", "-fprofile-use", "-Werror", "-fchecking=2", "-fopt-info", *plugin("extract=cold"),
              "rare.c", "-o", "rare")
check(remarks.count("extracted 'main.unlikely") == 1, remarks)
check("65 of ./rare\n195 and 21\n" in run("./rare", "x", "A"), "the code that the profile never saw is wrong")

run(GCC, *plugin("dump=regions-graph", "regions"), "-c", "in.c")
graph = next(Path().glob("in.c.*ssaopt-regions.dot")).read_text()
check('label="loop region at line 5"' in graph, "the graph shows no region")
