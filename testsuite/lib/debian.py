"""Other people's programs, fetched from Debian's source packages into the build folder."""

import re
import shutil
from pathlib import Path

from harness import BUILD, run

CACHE = BUILD / "sources"


def apt(*arguments, **options):
    """apt-get on the system's Debian repositories as source repositories, with private state."""
    state = CACHE / "apt"
    settings = [f"-oDir::Etc::SourceParts={state}/sources", "-oDir::Etc::SourceList=/dev/null",
                f"-oDir::State::Lists={state}/lists", f"-oDir::Cache={state}", "-qq"]
    if not (state / "ready").exists():
        for folder in ("sources", "lists/partial", "archives/partial"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        for path in [*Path("/etc/apt").glob("sources.list"),
                     *Path("/etc/apt/sources.list.d").glob("debian*")]:
            text = re.sub(r"^(Types: )?deb(?=\s)", r"\1deb-src", path.read_text(), flags=re.M)
            (state / "sources" / path.name).write_text(text)
        run("apt-get", *settings, "update")
        (state / "ready").touch()
    run("apt-get", *settings, *arguments, **options)


def source(package):
    """The unpacked source of a package. Do not change it."""
    folder = CACHE / package
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        apt("source", package, cwd=folder)
        (folder / "ready").touch()
    return next(path for path in folder.iterdir() if path.is_dir())


def sqlite():
    """SQLite's source folder, with its one-file form generated."""
    folder = source("sqlite3")
    if not (folder / "sqlite3.c").exists():
        run("sh", "configure", "--disable-tcl", cwd=folder)
        run("make", "sqlite3.c", cwd=folder)
    return folder


def gcc_tests():
    """The testsuite folder of the GCC 12 source."""
    folder = CACHE / "gcc-tests"
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
        run("tar", "-xf", archive, "-C", folder, "--strip-components=3", "--wildcards",
            "*/gcc/testsuite/*")
        (folder / "ready").touch()
    return folder
