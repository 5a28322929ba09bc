#!/usr/bin/env python3
"""Checks the direction of includes, type-checks the headers with -Werror, and runs clang-tidy on all
code. Arguments: the command that compiles the plugin, `--`, and the flags for clang-tidy."""

import re
import sys

from harness import BUILD, ROOT, attempt, check, in_parallel, run

LAYERS = ["support/", "ssa/", "alias/", "region/", "poly/model/", "poly/expand/", "poly/schedule/",
          "poly/codegen/", "poly/versions", "poly/planned", "passes/", "driver/"]
COMPILE, FLAGS = sys.argv[1:sys.argv.index("--")], sys.argv[sys.argv.index("--") + 1:]
LOADER = ROOT / "plugin/driver/loader.cc"
TEST_FLAGS = [flag for flag in FLAGS if flag.startswith(("-std=", "--gcc-install-dir="))]
places = {}  # Where each line of a joined file comes from.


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


def joined(folder):
    """A folder's sources as one file, since clang-tidy spends most of its time on their headers."""
    unit = BUILD / "lint" / folder.relative_to(ROOT).with_suffix(".cc")
    unit.parent.mkdir(parents=True, exist_ok=True)
    lines = [(f"{path}:{number}", line) for path in sorted(folder.glob("*.cc")) if path != LOADER
             for number, line in enumerate(path.read_text().splitlines(keepends=True), 1)]
    unit.write_text("".join(line for _, line in lines))
    places.update({f"{unit}:{number}": place for number, (place, _) in enumerate(lines, 1)})
    return unit


def jobs():
    type_check = [*COMPILE, "-Werror", "-fsyntax-only"]
    for path in [*files("*.h", "include"), ROOT / "plugin/poly/isl.h"]:
        yield [*type_check, "-x", "c++", "-include", path, "/dev/null"]
    tidy = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    for path in [LOADER, *map(joined, sorted({path.parent for path in files("*.cc", "plugin")}))]:
        yield [*tidy, path, "--", *FLAGS, "-w"]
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
failures = [result for result in in_parallel(lambda job: attempt(*job), list(jobs())) if result.returncode]
for result in failures:
    print(re.sub(r"(?m)^.*?\.cc:\d+", lambda place: places.get(place[0], place[0]), result.stdout))
check(not failures, f"{len(failures)} files have findings")
