#!/usr/bin/env python3
"""Shared subexpressions and long chains keep the dump linear, and the stack shallow."""

from pathlib import Path

from harness import GCC, check, plugin, run

STEPS = 20000
Path("chain.c").write_text("unsigned cell;\nunsigned f(unsigned x, unsigned y) {\n"
                           + "x = x * x; cell = y + 1; y = cell;\n" * STEPS + "return x + y;\n}\n")
run(GCC, "-S", "-o", "chain.s", *plugin("trace"), "chain.c")
dump = next(Path().glob("chain.c.*t.ssaopt-trace")).read_text()
check(dump.count("where ") >= STEPS, "the squares are not named")
check(max(map(len, dump.splitlines())) < 200, "a line grows with the function")
check(len(dump) < 400 * STEPS, f"the dump has {len(dump)} bytes")
