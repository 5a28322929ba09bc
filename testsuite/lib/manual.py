"""Runs what the manual tells its readers to type."""

import os
import re
import shutil

from harness import EMULATOR, GCC, ROOT, check, run


def follow_tutorial(folder, **environment):
    shutil.copytree(ROOT / "docs/example", folder)
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    commands, printed = re.search(r"```sh\n(g\+\+.*?)```.*?```\n(.*?)```", tutorial, re.S).groups()
    for typed, meant in [("g++", os.environ["CXX"]), ("\ngcc", f"\n{GCC}"),
                         ("\n./", f"\n{' '.join(EMULATOR)} ./")]:
        commands = commands.replace(typed, meant)
    output = run("sh", "-ec", commands, cwd=folder, env={**os.environ, **environment})
    check(output == printed, output)


def recipes():
    """From docs/installing.md, by tool: the name and text of its file, if it has one, and its commands."""
    section = (ROOT / "docs/installing.md").read_text().split("## In a build\n")[1]
    for part in section.split("### ")[1:]:
        file = re.search(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", part, re.S)
        yield part.splitlines()[0], file and file.groups(), re.search(r"```sh\n(.*?)```", part, re.S)[1]
