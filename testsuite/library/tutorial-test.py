#!/usr/bin/env python3
"""Installs into a staging folder, runs the tutorial's commands outside the tree, and uninstalls."""

import os
from pathlib import Path

import manual
from harness import BUILD, GCC, ROOT, check, run

stage = Path("a stage").resolve()
make = ["make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT) if BUILD.is_relative_to(ROOT) else BUILD}",
        f"GCC={GCC}", f"DESTDIR={stage}", "PREFIX=/opt"]
run(*make, "install")
for name in ["ssaopt.so", "ssaopt-core.so", "ssaopt-config.cmake", "ssaopt.7"]:
    check(any(stage.rglob(name)), f"{name} is not installed")

manual.follow_tutorial(Path("example"), CPATH=f"{stage}/opt/include", LIBRARY_PATH=f"{stage}/opt/lib",
                       PKG_CONFIG_PATH=f"{stage}/opt/lib/pkgconfig")

run(*make, "uninstall")
check(all(path.is_dir() for path in stage.rglob("*")), "uninstall leaves files")
