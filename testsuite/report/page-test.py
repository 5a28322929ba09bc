#!/usr/bin/env python3
"""The report shows each nest and links each load, and source text stays text. If $REPORT_BROWSER
names Chromium, the checks are made on the document as that builds it."""

import gzip
import os
import re
from html.parser import HTMLParser
from pathlib import Path

from harness import GCC, attempt, check, in_parallel, plugin, run

LINES = ["// </td><script>document.title = 'x'</script> &amp; <img src=x> d\u00e9j\u00e0",
         "void log_row(int);",
         "void sums(int n, double *a, double *b) {", "  for (int j = 0; j < n; j++) {", "    b[j] = 0;",
         "    for (int i = 0; i < n; i++)", "      b[j] += a[i * n + j];", "  }", "",
         "  for (int i = 0; i < n; i++)", "    for (int j = 0; j < i; j++) if (j & 1) log_row(j);", "}"]
NAME = '<b>"caf\u00e9 & co.c'


class Document(HTMLParser):
    """Every element as a dictionary of its attributes, its tag and its text."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.open = [], []
        html = path.read_text()
        if browser := os.environ.get("REPORT_BROWSER"):
            html = run(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                       "--disable-background-networking", "--disable-component-update", "--disable-sync",
                       *["--no-sandbox"] * (os.geteuid() == 0), "--user-data-dir=profile", "--dump-dom",
                       path.resolve().as_uri(), timeout=120)
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({**dict(attributes), "tag": tag, "text": ""})
        self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        while self.open and self.open.pop()["tag"] != tag:
            pass

    def handle_data(self, data):
        for element in self.open:
            element["text"] += data

    def values(self, key, **wanted):
        return [e[key] for e in self.elements if key in e
                and all(e.get(k.lower()) == v for k, v in wanted.items())]


def compile_in(folder, *flags):
    return attempt(GCC, "-O2", "-c", *plugin("report=../out/my report"), *flags, NAME, cwd=folder)


for folder, start, end in [("unix", "", "\n"), ("windows", "\ufeff", "\r\n")]:
    Path(folder).mkdir()
    Path(folder, NAME).write_text(start + end.join(LINES) + end)
for result in in_parallel(lambda folder: compile_in(folder, "-fcompare-debug"), ["unix", "windows"]):
    check(result.returncode == 0 and not result.stdout, result.stdout)
pages = list(Path("out/my report").iterdir())
check(len(pages) == 2 and pages[0].read_bytes() == pages[1].read_bytes(), f"two equal pages, not {pages}")

page = Document(pages[0])
check(page.values("text", tag="h1") == [NAME] and page.values("text", Class="source") == LINES,
      "the text changed")
check(not {"script", "img", "link"} & set(page.values("tag")), "the page runs or fetches something")
check({target[1:] for target in page.values("href")} <= set(page.values("id")), "a link leads nowhere")
check("b[j] \u2190 exact line 5, exact line 7" in page.values("text", Class="load"),
      page.values("text", Class="load"))
check("#f0-5" in page.values("href"), "the load has no link")
code = page.values("text", Class="nest optimized")[-1]
check(re.search(r"S1\(j, i\) b\[j\] = .*a\[\w\*\w \+ j\].*goto original.*for \(", code, re.S), code)
check("'log_row' on line 11" in page.values("text", Class="nest missed")[0], "no cause is given")
check([len(page.values("tag", tag="rect", Class=kind)) for kind in ["loop", "branch"]] == [4, 1],
      "the picture")

result = compile_in("unix", *plugin(f"report={NAME}/inside")[1:])
check(result.returncode == 1 and "ssaopt: cannot write" in result.stdout, result.stdout)

compile_in("unix", "-fsave-optimization-record")
record = gzip.decompress(next(Path("unix").glob("*.opt-record.json.gz")).read_bytes()).decode()
check("ssaopt-nest: " in record and "log_row" in record and "vectorised" in record,
      "the record lacks the remarks")
