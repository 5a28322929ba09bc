#!/usr/bin/env python3
"""Builds Lua, zlib and SQLite with the passes on and -fchecking=2; each must print what its plain
build prints. Also counts the loops that can be extracted."""

import re
from collections import Counter

from harness import BUILD, check, plugin, summary_of
from programs import all_programs

SETTINGS = {
    "analysis": ["trace", "regions", "count", "nest", "force"],
    "memory": ["forward", "hoist", "nest", "force"],
    "extract-all": ["extract=all", "force"],
    "extract-loops": ["extract=loops"],
}

for program in all_programs():
    folder = BUILD / "real" / program.name
    expected = program.output(program.build(folder / "plain", ["-O2"])[0])
    for name, arguments in SETTINGS.items():
        flags = ["-O2", "-g", "-fchecking=2", "-fopt-info-optimized-missed", *plugin(*arguments)]
        built, log = program.build(folder / name, flags)
        check(program.output(built) == expected, f"{program.name} prints something else with {name}")
        print(f"{program.name}, {name}: same output after {summary_of(log)}", flush=True)
        if name == "extract-loops":
            reasons = re.findall(r"missed: ssaopt-extract: (.*)", log)
            for reason, count in Counter(re.sub(r" on line \d+", "", r) for r in reasons).items():
                print(f"  {count} loops refused: {reason}")
