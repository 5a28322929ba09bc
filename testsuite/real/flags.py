#!/usr/bin/env python3
"""The flags that users combine with the plugin give the same output and no new warning, with its
default settings and with every pass. With `health`, it instead runs the plugin under GCC's
collector, under valgrind and built with UBSan."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import BUILD, GCC, PLUGIN, ROOT, check, plugin, run, tally

SOURCES = [ROOT / "testsuite" / name for name in ["nest/dense.c", "expand/arrays.c", "real/mixed.c"]]
FLAGS = ["-O0", "-O1", "-Og", "-O2", "-O3", "-Ofast", "-Os", "-O3 -march=native", "-O2 -g -fcompare-debug",
         "-O3 -march=native -g -fcompare-debug", "-O2 -fPIC", "-O2 -m32 -msse2 -mfpmath=sse", "-O2 -fwrapv",
         "-O2 -ftrapv", "-O2 -frounding-math", "-O2 -fexceptions -fnon-call-exceptions", "-O2 -fopenmp",
         "-O2 -ffreestanding", "-O2 -mgeneral-regs-only", "-O2 -fsanitize=address",
         "-O2 -fsanitize=undefined", "-O2 -fsanitize=thread", "-O2 --coverage", "-O2 -fprofile-use",
         "-O2 -include headers.h -Winvalid-pch", "-O2 -flto",
         "-O2 -fstack-protector-all -fcf-protection -pg", "-O2 -m32"]
SETTINGS = [[], ["force", "forward", "hoist", "regions", "trace", "report=pages", "extract=cold", "threads"],
            ["force", "expand", "extract=loops"], ["count", "extract=all"]]


def sources_for(flags):
    """Only mixed.c has no floating point, whose results some flags may change."""
    return SOURCES[-1:] if flags.split()[-1] in ["-mgeneral-regs-only", "-Ofast", "-m32"] else SOURCES


def take_profile(command, folder):
    for profile in Path(folder).glob("*.gcda"):
        profile.unlink()
    if "--coverage" not in command:
        run(*command, "-O2", "-fprofile-generate", cwd=folder)
        run("./a.out", cwd=folder)


def compare(flags):
    counts = Counter()
    for source in sources_for(flags):
        with tempfile.TemporaryDirectory() as folder:
            common = [GCC, "-Wall", "-Wextra", "-ffp-contract=off", "-fchecking=2", source, "-lm", "-lgomp"]
            if "-m32" in flags:
                common += os.environ["M32"].split()
            if "profile-use" in flags:
                take_profile(common, folder)
            if "pch" in flags:
                Path(folder, "headers.h").write_text("#include <stdio.h>\n#include <stdlib.h>\n")
                run(GCC, "-O2", "-ffp-contract=off", *plugin(), "headers.h", cwd=folder)
            warnings = set(run(*common, *flags.split(), cwd=folder).splitlines())
            # The thread sanitizer needs the addresses that it expects, and cannot see into libgomp.
            program = ["setarch", "-R", "./a.out"]
            expected = run(*program, cwd=folder)
            for arguments in SETTINGS:
                if "thread" in flags or "coverage" in flags:
                    arguments = [word for word in arguments if word != "threads"]
                if "profile-use" in flags or "coverage" in flags:
                    take_profile(common + plugin(*arguments) + ["--coverage"] * ("coverage" in flags), folder)
                log = run(*common, *flags.split(), *plugin(*arguments), "-fopt-info", cwd=folder)
                new = {line for line in log.splitlines() if "warning: " in line} - warnings
                check(not new, f"{source.name} with {arguments}: {new}")
                check(run(*program, cwd=folder) == expected, f"{source.name} differs with {arguments}")
                counts.update(builds=1, changed="optimized: ssaopt" in log)
    return counts


def is_healthy(how):
    flags, path = how
    with tempfile.TemporaryDirectory() as folder:
        for source in SOURCES:
            for arguments in SETTINGS[1:]:
                log = run(GCC, "-O2", "-g", "-S", *flags, *plugin(*arguments, path=path), source, cwd=folder)
                check(not log, log)
    return Counter(builds=len(SOURCES) * len(SETTINGS[1:]))


if sys.argv[1:] == ["health"]:
    run("make", "-C", ROOT, f"BUILD={BUILD}/ubsan", "CXXFLAGS=-fsanitize=undefined -fno-sanitize=vptr")
    totals = tally(is_healthy, [(["--param=ggc-min-expand=0", "--param=ggc-min-heapsize=0"], PLUGIN),
                                (["-wrapper", f"valgrind,-q,--suppressions={ROOT}/testsuite/real/gcc.supp"],
                                 PLUGIN),
                                ([], BUILD / "ubsan" / PLUGIN.name)])
    print(f"{totals['builds']} compilations are clean")
else:
    totals = tally(compare, [flags for flags in FLAGS if not sys.argv[1:] or sys.argv[1] in flags])
    print(f"{totals['builds']} builds agree with the plain ones; the plugin changed {totals['changed']}")
