#!/usr/bin/env python3
"""Compiles demo.c with and without the plugin, and shows the remarks, the times and the results."""

from pathlib import Path

from harness import BUILD, GCC, check, plugin, run

FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
folder = BUILD / "demo"
folder.mkdir(exist_ok=True)
here = Path(__file__).resolve().parent

print("gcc", *FLAGS, "-fplugin=ssaopt.so -fopt-info demo.c")
run(GCC, *FLAGS, "demo.c", "-o", folder / "plain", cwd=here)
remarks = run(GCC, *FLAGS, *plugin(), "-fopt-info", "demo.c", "-o", folder / "fast", cwd=here)
print(*(line for line in remarks.splitlines() if "ssaopt" in line), sep="\n")

print(f"\n{'n = 700':18}{'plain':>10}{'ssaopt':>10}{'gain':>8}  results")
for plain, fast in zip(run(folder / "plain").splitlines(), run(folder / "fast").splitlines()):
    (name, before, expected), (_, after, bits) = plain.split("\t"), fast.split("\t")
    print(f"{name:18}{float(before):7.1f} ms{float(after):7.1f} ms{float(before) / float(after):7.1f}x ",
          "same bits" if bits == expected else "DIFFERENT")
    check(bits == expected, "the results differ")
