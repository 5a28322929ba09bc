#!/usr/bin/env python3
"""Checks the direction of includes, type-checks the headers with -Werror, and runs clang-tidy on all
code. Arguments: the command that compiles the plugin, `--`, and the flags for clang-tidy."""

import re
import sys

from harness import BUILD, ROOT, attempt, check, in_parallel, run

LAYERS = ["support/", "ssa/", "alias/", "region/", "poly/model/", "poly/expand/", "poly/schedule/",
          "poly/codegen/", "poly/versions", "poly/planned", "passes/", "driver/"]
COMPILE, FLAGS = sys.argv[1:sys.argv.index("--")], sys.argv[sys.argv.index("--") + 1:]
TEST_FLAGS = [flag for flag in FLAGS if flag.startswith(("-std=", "--gcc-install-dir="))]


def files(pattern, *folders):
    return sorted(path for folder in folders for path in (ROOT / folder).rglob(pattern))


def layer(path):
    return next((n for n, name in enumerate(LAYERS) if path.startswith(name)), None)


def check_includes():
    for path in files("*.[hc]*", "plugin", "include"):
        name = path.relative_to(ROOT / path.relative_to(ROOT).parts[0]).as_posix()
        for included in re.findall(r'#include ["<](.*)[">]', path.read_text()):
            own, other = layer(name), layer(included)
            check(name.startswith("poly/") or not re.match("isl/|poly/(?!planned|goal)", included),
                  f"{name} includes {included}")
            check(other is None or (own is not None and other <= own), f"{name} includes {included}")


def precompiled(path):
    return BUILD / "pch" / ("isl.h" if path.is_relative_to(ROOT / "plugin/poly") else "gcc.h")


def precompile_for_clang(header):
    run("clang++-22", *FLAGS, "-w", "-fpch-instantiate-templates", "-x", "c++-header", header,
        "-o", f"{header}.clang")


def jobs():
    sources = files("*.cc", "plugin")
    type_check = [*COMPILE, "-Werror", "-fsyntax-only"]
    for path in [*files("*.h", "include"), ROOT / "plugin/poly/isl.h"]:
        yield [*type_check, "-x", "c++", "-include", path, "/dev/null"]
    tidy = ["clang-tidy-22", "--quiet"]
    for path in sources:
        yield [*tidy, path, "--", *FLAGS, "-w", "-include-pch", f"{precompiled(path)}.clang"]
    for path in files("*.cc", "testsuite", "docs"):
        flags = [*FLAGS, "-w"]
        if "llvm" in path.name:
            flags = [*TEST_FLAGS, "-isystem", run("llvm-config-22", "--includedir").strip()]
        elif "dg-do" in path.read_text():
            flags = TEST_FLAGS
        yield [*tidy, path, "--", *flags]
    for path in files("*.c", "testsuite", "docs"):
        yield [*tidy, path, "--", "-std=gnu23", "-w"]


check_includes()
in_parallel(precompile_for_clang, (BUILD / "pch").glob("*.h"))
failures = [result for result in in_parallel(lambda job: attempt(*job), list(jobs())) if result.returncode]
for result in failures:
    print(result.stdout)
check(not failures, f"{len(failures)} files have findings")
