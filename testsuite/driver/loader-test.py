#!/usr/bin/env python3
"""Under another GCC, or without its core, the plugin says what is wrong."""

import shutil
from pathlib import Path

from harness import GCC, PLUGIN, attempt, check, plugin, run


def load(code):
    Path("ssaopt.so").write_bytes(code)
    result = attempt(GCC, *plugin(path=Path("ssaopt.so").resolve()), "-S", "-x", "c", "/dev/null")
    check(result.returncode == 1 and "internal compiler error" not in result.stdout, result.stdout)
    return result.stdout


check("ssaopt-core.so: cannot open" in load(PLUGIN.read_bytes()), "the missing core is not named")
shutil.copy(PLUGIN.with_name("ssaopt-core.so"), ".")

# A plugin for another GCC differs in these strings.
version, target = (run(GCC, option).strip() for option in ["-dumpfullversion", "-dumpmachine"])
output = load(PLUGIN.read_bytes().replace(f"{version}\0".encode(), f"99{version[2:]}\0".encode()))
check(f"built for GCC 99{version[2:]} for {target}, but this is GCC {version} " in output
      and "make GCC=" in output, output)
output = load(PLUGIN.read_bytes().replace(f"--target={target}".encode(), f"--target=z{target[1:]}".encode()))
check(f"for z{target[1:]}, but this is GCC {version} for {target};" in output, output)
