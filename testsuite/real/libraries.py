#!/usr/bin/env python3
"""The reference BLAS and LAPACK pass their own double-precision tests, and a program on Eigen prints
what its plain build prints. Usage: libraries.py [lapack] [eigen]"""

import os
import re
import shutil
import sys
from pathlib import Path

import debian
from harness import BUILD, GXX, check, fortran_compiler, in_parallel, plugin, run, summary_of

# LAPACK's own sizes are so small that only `force` makes fast paths run.
SETTINGS = [[], ["regions", "forward", "hoist", "force"], ["extract=all", "expand", "force"]]
FLAGS = ["-O2", "-march=native", "-ffp-contract=off", "-fchecking=2", "-fopt-info"]


def lapack():
    folder = BUILD / "real" / "lapack"
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(debian.source("lapack"), folder)
    settings = (folder / "make.inc.example").read_text()
    (folder / "make.inc").write_text(f"{settings}\nFC = {fortran_compiler()}\n")
    run("make", jobs, "-C", "TESTING/MATGEN", "double", "FFLAGS=-O0", cwd=folder)
    for arguments in SETTINGS:
        for stale in [*folder.glob("SRC/**/*.o"), *folder.glob("BLAS/SRC/*.o"), *folder.rglob("*.out")]:
            stale.unlink()
        flags = "FFLAGS=" + " ".join(FLAGS + plugin(*arguments))
        log = "".join(run("make", jobs, "-C", part, "double", flags, cwd=folder)
                      for part in ["BLAS/SRC", "SRC"])
        run("make", jobs, "-C", "BLAS/TESTING", "double", "FFLAGS=-O0", cwd=folder)
        run("sh", "-ec", "./xblat1d > dblat1.out; ./xblat2d < dblat2.in; ./xblat3d < dblat3.in",
            cwd=folder / "BLAS/TESTING")
        run("make", jobs, "-C", "TESTING", "double", "FFLAGS=-O0", cwd=folder)
        results = "".join(path.read_text() for path in folder.rglob("d*.out"))
        tests = sum(map(int, re.findall(r"\( *(\d+) (?:tests run|CALLS)", results)))
        failures = re.findall(r".*(?:failed to pass|FAIL|FATAL|\*\*\* ).*", results)
        check(tests > 1000000 and not failures, "\n".join(failures[:20]))
        print(f"lapack, {arguments or 'default'}: {tests} tests pass after {summary_of(log)}", flush=True)


def eigen():
    def build(numbered):
        number, flags = numbered
        program = BUILD / "real" / f"eigen-{number}"
        program.parent.mkdir(exist_ok=True)
        log = run(GXX, *FLAGS, "-w", *flags, Path(__file__).with_name("eigen.cc"), "-o", program)
        return run(program), log

    builds = [[], *(plugin(*arguments) for arguments in SETTINGS)]
    (expected, _), *others = in_parallel(build, enumerate(builds))
    for arguments, (output, log) in zip(SETTINGS, others):
        check(output == expected, f"Eigen prints something else with {arguments}")
        print(f"eigen, {arguments or 'default'}: same output after {summary_of(log)}", flush=True)


for library in sys.argv[1:] or ["lapack", "eigen"]:
    {"lapack": lapack, "eigen": eigen}[library]()
