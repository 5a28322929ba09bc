#!/usr/bin/env python3
"""Builds Perl with heavy inlining, which makes very large functions, and runs its core tests."""

import os
import re
import shutil
import subprocess

import debian
from harness import BUILD, GCC, attempt, check, plugin, run

folder = BUILD / "real" / "perl"
shutil.rmtree(folder, ignore_errors=True)
shutil.copytree(debian.source("perl"), folder, symlinks=True)
flags = ["-O3", "-finline-limit=2000", "-fchecking=2", *plugin("forward", "hoist", "force")]
run("sh", "Configure", "-des", f"-Dcc={GCC}", "-Doptimize=-O0", cwd=folder)
log = run("make", f"-j{os.cpu_count()}", "OPTIMIZE=" + " ".join([*flags, "-fopt-info"]), "miniperl",
          cwd=folder)
run("make", "OPTIMIZE=" + " ".join(flags), "minitest_prep", cwd=folder)
tests = folder / "t"
(tests / "perl").unlink(missing_ok=True)
(tests / "perl").symlink_to("../miniperl")
core = [path.relative_to(tests) for part in ["base", "comp", "cmd", "run", "io", "re", "opbasic", "op", "uni"]
        for path in sorted(tests.glob(f"{part}/*.t"))]
output = attempt("./perl", "-Ilib", "-I.", "TEST", *core, cwd=tests, stdin=subprocess.DEVNULL).stdout
check("All tests successful" in output, output[-3000:])
print("perl:", re.search(r"scripts=\d+ +tests=\d+", output)[0], "pass after",
      ", ".join(f"{log.count('ssaopt-' + name)} x {name}" for name in ["forward", "hoist"]))
