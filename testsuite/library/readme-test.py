#!/usr/bin/env python3
"""The README's example gives the remark that it shows, and a test runs each of its make commands."""

import re
from pathlib import Path

from harness import BUILD, EMULATOR, GCC, ROOT, check, run

readme = (ROOT / "README.md").read_text()
Path("product.c").write_text(re.search(r"```c\n(.*?)```", readme, re.S)[1])
Path("build").symlink_to(BUILD)
command, shown = re.search(r"```console\n\$ gcc(.*)\n(.*)\n```", readme).groups()
printed = run("sh", "-c", GCC + (command.replace("-march=native", "") if EMULATOR else command))
shape = r"\d+x\d+"  # It follows the machine.
check(re.sub(shape, "", printed) == re.sub(shape, "", shown) + "\n", printed)

runners = (ROOT / ".ci/run").read_text() + (ROOT / "testsuite/real/installed.py").read_text()
for block in re.findall(r"```sh\n(.*?)```", readme, re.S):
    for line in block.splitlines():
        check(line.split("#")[0].removeprefix("sudo ").strip() in runners, f"nothing runs '{line}'")
