#!/usr/bin/env python3
"""Bad arguments are errors that say what would be right; good ones select what they should."""

import re
from pathlib import Path

from harness import GCC, ROOT, attempt, check, plugin, run

LOOP = "(int n) { int s = 0; while (n--) s += n; return s; }\n"
Path("in.c").write_text(f"int alpha{LOOP}int beta{LOOP}__attribute__((no_ssaopt)) int exempt{LOOP}")


def compile_with(*arguments):
    result = attempt(GCC, "-S", "-fopt-info", *plugin(*arguments), "in.c")
    return result.returncode, result.stdout


for argument, message in [("nets", "unknown argument 'nets'; did you mean 'nest'?"),
                          ("no-cuont", "did you mean 'no-count'?"),
                          ("dump=trase", "unknown pass 'trase'; did you mean 'trace'?"),
                          ("dump=nest-detail", "did you mean 'details'?"),
                          ("limit=-1", "takes a whole number"), ("limit=3x", "not '3x'"),
                          ("expand-limit=1X", "takes a size"), ("expand-limit=9999999999G", "takes a size"),
                          ("report", "needs a value"), ("only", "'only' needs a value"),
                          ("force=1", "takes no value")]:
    status, output = compile_with(argument)
    check(status == 1 and "error: ssaopt: " in output and message in output, output)

for arguments, lines in [(["count"], ["1", "2"]), (["count", "only=b*"], ["2"]),
                         (["count", "limit=1"], None), (["count", "limit=0"], []),
                         (["count", "no-count"], [])]:
    status, output = compile_with(*arguments)
    counted = sorted(line.split(":")[1] for line in output.splitlines() if "ssaopt-count" in line)
    check(status == 0 and (counted == lines if lines is not None else len(counted) == 1), output)

check("does not run at '-O0'" in compile_with("nest")[1], "nest is silent at -O0")
keys = re.findall(r"^  ([a-z-]+)[= ]", compile_with("help")[1], re.M)
check("limit" in keys, "there is no help")
for page in ["usage.md", "ssaopt.7"]:
    text = (ROOT / "docs" / page).read_text().replace("\\-", "-")
    check(all(re.search(rf"\b{key}\b", text) for key in keys), f"{page} lacks a key")
check("plugin execution" in run(GCC, "-O2", "-S", "-ftime-report", *plugin(),
                                ROOT / "testsuite/nest/dense.c"),
      "the plugin's time is not reported")
compile_with("count", "dump=count-details-graph")
check(len(list(Path().glob("in.c.*t.ssaopt-count*"))) == 2, "no dump or no graph")
