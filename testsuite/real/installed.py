#!/usr/bin/env python3
"""Installs on this system, from the Debian package and then from a git URL. Each time the demo must
gain, and the tutorial and the recipes must work, outside the checkout. Needs root; uninstalls."""

import os
import shutil
import tempfile
from pathlib import Path

import manual
from harness import BUILD, GCC, ROOT, attempt, check, run

for name in ["MAKEFLAGS", "MAKELEVEL", "BUILD", "PLUGIN"]:
    os.environ.pop(name, None)


def loads():
    return attempt(GCC, "-fplugin=ssaopt.so", "-fsyntax-only", "-x", "c", "/dev/null").returncode == 0


def try_out(folder):
    folder.mkdir()
    shutil.copy(ROOT / "testsuite/bench/demo.c", folder)
    rows = []
    for flag in ["-g0", "-fplugin=ssaopt", "-fplugin=ssaopt.so"]:
        run(GCC, "-O3", "-march=native", "-ffp-contract=off", flag, "demo.c", cwd=folder)
        rows.append(run(folder / "a.out").splitlines()[0].split("\t"))
    for _, milliseconds, bits in rows[1:]:
        check(bits == rows[0][2] and 2 * float(milliseconds) < float(rows[0][1]), rows)
    manual.follow_tutorial(folder / "tutorial")
    for tool, file, commands in manual.recipes():
        project = folder / tool
        project.mkdir()
        shutil.copy(folder / "demo.c", project / "main.c")
        if file:
            (project / file[0]).write_text(file[1])
        run("sh", "-ec", commands, cwd=project, env={**os.environ, "CCACHE_DIR": str(folder / "cache")})
        program = next(path for path in project.rglob("main") if path.is_file())
        check("product.nest" in run("nm", program), f"{tool} did not use the plugin")
    print(f"From {folder.name}: the demo's product takes {rows[2][1]} ms for {rows[0][1]}; "
          "the tutorial and the recipes work", flush=True)


check(not loads(), "uninstall ssaopt first")
with tempfile.TemporaryDirectory() as scratch:
    run("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", "deb", "dist")
    check("/plugin/packaging/control.in" in run("tar", "-tf", next(BUILD.glob("ssaopt-*.tar.gz"))),
          "the archive")
    try:
        run("dpkg", "-i", next(BUILD.glob("ssaopt_*.deb")))
        try_out(Path(scratch, "the-package"))
    finally:
        run("dpkg", "-r", "ssaopt")

    clone = Path(scratch, "clone")
    run("git", "clone", "-q", ROOT.as_uri(), clone)
    try:
        run("sh", "-c", "make install", cwd=clone)
        (clone / "build").rename(clone / "moved")
        try_out(Path(scratch, "git"))
    finally:
        run("make", "uninstall", cwd=clone)
check(not loads(), "the plugin is still installed")
