#!/usr/bin/env python3
"""Installs into a staging folder, runs the tutorial's commands outside the tree, and uninstalls."""

import os
import re
import shutil
from pathlib import Path

from harness import BUILD, GCC, GXX, ROOT, check, run

stage = Path("a stage").resolve()
make = ["make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", f"GCC={GCC}", f"DESTDIR={stage}", "PREFIX=/opt"]
run(*make, "install")
check(len(list(stage.rglob("ssaopt.so"))) == 1, "the plugin is not installed")

shutil.copytree(ROOT / "docs/example", "example")
tutorial = (ROOT / "docs/tutorial.md").read_text()
commands, printed = re.search(r"```sh\n(g\+\+.*?)```.*?```\n(.*?)```", tutorial, re.S).groups()
commands = re.sub(r"\bgcc\b", GCC, commands.replace("g++", GXX))
output = run("sh", "-ec", commands, cwd="example",
             env={**os.environ, "CPATH": f"{stage}/opt/include", "LIBRARY_PATH": f"{stage}/opt/lib"})
check(output == printed, output)

run(*make, "uninstall")
check(not [path for path in stage.rglob("*") if path.is_file()], "uninstall leaves files")
