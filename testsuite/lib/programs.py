"""Lua, zlib and SQLite: how to build each, and a workload whose output is repeatable."""

import re
from dataclasses import dataclass
from pathlib import Path

import debian
from harness import GCC, ROOT, in_parallel, run


@dataclass
class Program:
    name: str
    sources: list
    flags: list
    arguments: list

    def build(self, folder, flags, compiler=GCC):
        """Builds into `folder`; returns the program and what the compiler printed."""
        folder.mkdir(parents=True, exist_ok=True)
        objects = {source: folder / f"{source.stem}.o" for source in self.sources}
        logs = in_parallel(lambda source: run(compiler, *self.flags, *flags, "-w", "-c", source,
                                              "-o", objects[source]), self.sources)
        program = folder / self.name
        run(compiler, *objects.values(), "-lm", "-o", program)
        return program, "".join(logs)

    def output(self, program):
        text = run(program, *self.arguments, cwd=program.parent, encoding="latin-1")
        return re.sub(r"\.* *\d+\.\d+s$", "", text, flags=re.M)  # SQLite prints its timings.


def lua():
    folder = debian.source("lua5.4") / "src"
    sources = [path for path in sorted(folder.glob("*.c")) if path.name != "luac.c"]
    (folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
    return Program("lua", sources, ["-DLUA_USE_POSIX"],
                   [ROOT / "testsuite/real/workload.lua"])


def zlib():
    folder = debian.source("zlib")
    sources = [*sorted(folder.glob("*.c")), ROOT / "testsuite/real/zlib-workload.c"]
    return Program("zlib", sources, [f"-I{folder}", "-DHAVE_UNISTD_H"],
                   [debian.sqlite() / "sqlite3.c"])


def sqlite():
    folder = debian.sqlite()
    return Program("sqlite", [folder / "sqlite3.c", Path(folder, "test/speedtest1.c")],
                   [f"-I{folder}", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"],
                   ["--verify", "--memdb", "--size", "30"])


def all_programs():
    return [lua(), zlib(), sqlite()]
