"""Random nests around the idioms that free-form ones hardly ever hit. Each is often a little off,
so that a transformation must tell the cases in which it is right from their neighbours."""

from nests import Kernel


class Idiom(Kernel):
    def __init__(self, rng):
        super().__init__(rng)
        self.depth, self.has_offsets, self.is_grid, self.scratch = 2, False, False, None

    def off(self, usual, *others):
        return self.rng.choice(others) if self.chance() else usual

    def upward(self, counter, first, end):
        return f"for ({self.index} {counter} = {first}; {counter} < {end}; {counter}++)"

    def blend(self, terms):
        """An expression in all the terms, whose value stays small."""
        text = terms[0]
        for term in terms[1:]:
            text = self.rng.choice([f"MIN({text}, {term} + 1)", f"({text} - {term})", f"({text} + {term})",
                                    f"({term} > 0 ? {text} : {term})"])
        return f"(T)({text} * (T)0.5)" if self.real else f"(T)({text} * 3)"

    def copy(self, target, source, count):
        if self.rng.random() < 0.5:
            return f"COPY({target}, {self.at(target, 0, 0)}, {source}, {self.at(source, 0, 0)}, {count});"
        to, taken = (f"AT({array}, (&{self.at(array, 0, 0)})[z])" for array in (target, source))
        return f"for (long z = {self.off(0, 1)}; z < {count}; z++) {to} = {taken};"


class RollingRows(Idiom):
    """A table of which one or two rows are kept."""

    def nest(self, _):
        keep = self.rng.choice(["one", "one", "parity", "copy"] + ["swap"] * (self.spelling != "rows"))
        period = self.off(2, 3)
        own, last = {"one": [("c", 0)] * 2,
                     "parity": [("c", f"i % {period}"), ("c", f"(i + 1) % {period}")]
                     }.get(keep, [("c", 0), ("d", 0)])
        terms = [self.at(*own, self.off("j - 1", "j - 2", "j + 1")), self.at(*last, self.off("j", "j + 1"))]
        terms += self.rng.sample(
            [self.at(*last, "j - 1"), self.at(*last, "j - 2"), "corner", self.at("a", 0, "i"),
             self.at("b", 0, "j"), self.at("a", "i", "j"), self.at(*last, self.off("j", 0, "m"))],
            self.rng.randrange(4))
        self.rng.shuffle(terms)
        cell = self.at(*own, "j")
        extra = self.rng.choice(
            ["", "", "", f"total = MAX(total, {cell});", f"{self.at('d', 'i + 1', 'j')} = {cell};",
             f"{self.at('d', 1, 'j')} = {self.blend([self.at('d', 1, 'j'), cell])};"])
        end = {"swap": "SWAP(c, d);", "copy": self.copy("d", "c", self.off("m", "p"))}.get(keep, "")
        return (f"{self.upward('i', 0, 'n')} {{ T corner = {self.at(*last, 1)}; {self.at(*own, 1)} = i;\n"
                f"{self.upward('j', 2, self.off('m', 'i + 2', 'n'))} {{ T above = {self.at(*last, 'j')};\n"
                f"{self.off('', 'if (j != i)', 'if (above > 0)')} {cell} = {self.blend(terms)};\n"
                f"{extra} corner = above; }}\n{end} }}")


class Elimination(Idiom):
    """Gauss and Gauss-Jordan, over whole rows or from the pivot on."""

    def nest(self, _):
        self.depth = 3
        first, end = self.rng.choice(["0", "0", "k"]), self.rng.choice(["n", "n + p"])
        pivot_row = self.at("c", "k", "j")
        scale = (f"S pivot = {self.at('c', 'k', self.off('k', 'k + 1'))}; "
                 f"{self.upward('j', self.off(first, 0), end)} "
                 f"{pivot_row} = {self.blend([pivot_row, 'pivot'])};")
        rows = self.rng.choice([self.upward("i", "k + 1", "n"),
                                self.upward("i", 0, "n") + f" if (i != {self.off('k', 'k + 1', 0)})"])
        clear = self.rng.choice(["", "", f"{self.at('c', 'i', 'k')} = 0;"])
        other = self.rng.choice(
            ["", "", f"{self.at('d', 'i', 'j')} -= factor * {self.at('d', 'k', 'j')} / 64;"])
        return (f"{self.upward('k', 0, 'n')} {{ {self.rng.choice([scale, ''])}\n"
                f"{rows} {{ S factor = {self.at('c', 'i', self.off('k', 'k + 1', 0))}; {clear}\n"
                f"{self.upward('j', first, end)} {{ {self.at('c', 'i', 'j')} -= factor * "
                f"{self.at('c', self.off('k', 'k + 1'), 'j')} / 64; {other} }} }} }}")


class Sweeps(Idiom):
    """Each row or column is swept forwards into a scratch row, and backwards out of it."""

    def nest(self, _):
        down = self.rng.random() < 0.4

        def cell(array, place):
            return self.at(array, place, "i") if down else self.at(array, "i", place)

        def row(place):
            return self.at("d", 0, place)

        start = self.off(f"{row(0)} = {cell('a', 0)};", "", f"if (i != 3) {row(0)} = 1;")
        test = f"if ({cell('b', 'j')} > 0)"
        update = self.blend([row("j"), row(self.off("j - 1", "j + 1"))])
        again = self.rng.choice(["", f"{self.upward('j', 1, self.off('m', 'p'))} "
                                     f"{self.off('', test, test)} {row('j')} = {update};"])
        back = [row(self.off("j", "j + 1", "m - 1 - j", 0)), cell("c", "j + 1"),
                cell(self.rng.choice("bc"), "j")]
        return (f"{self.upward('i', 0, 'n')} {{ {start}\n{self.upward('j', 1, self.off('m', 'i', 'n - i'))} "
                f"{row('j')} = {self.blend([row('j - 1'), cell(self.rng.choice('ac'), 'j')])};\n{again}\n"
                f"for ({self.index} j = m; j-- > 0;) {cell('c', 'j')} = {self.blend(back)}; }}")


class CopiedBack(Idiom):
    """Time steps that copy the whole grid as one run."""

    def nest(self, _):
        self.depth = 3
        self.spelling = self.rng.choice(["flat", "flat", "variable", "fixed"])
        near = [self.at("c", f"i + {self.rng.randrange(3)}", f"j + {self.rng.randrange(3)}")
                for _ in range(3)]
        count = f"(long){self.off('n', 'p', '(n + 2)')} * {'FIXED_ROW' if self.spelling == 'fixed' else 'ld'}"
        return (f"if (ld > 0) {self.upward('t', 0, 'p / 8')} {{\n"
                f"{self.upward('i', 0, 'n')} {self.upward('j', 0, 'm')}\n"
                f"{self.at('d', 'i + 1', 'j + 1')} = {self.blend(near)};\n"
                f"{self.copy('c', 'd', count + self.off('', ' + 1'))} }}")


class SizedRows(Idiom):
    """Rows that hold their start and their end, as vectors do. In some runs one is shorter."""

    def nest(self, _):
        self.depth, self.spelling, self.is_in_memory = 3, "flat", False
        array = self.rng.choice("aac")
        own = self.off("i", "i + 1", "n - 1 - i", "k", 0)
        used = self.off(own, "i", "k")
        size = f"rows[{own}].end - rows[{own}].first"
        row = f"rows[{self.checked(used, 'table_end - rows')}]"
        cell = f"AT({array}, {row}.first[{self.checked('j', f'{row}.end - {row}.first')}])"
        along = self.rng.choice([self.upward("j", self.off(0, 1), f"({self.index})({size})"),
                                 f"for (long j = 0; rows[{own}].first + j != rows[{own}].end; j++)"])
        work = f"{cell} = {self.blend([cell, self.at('b', 'k', 'j')])};" if array == "c" else (
            f"sum += {cell} * {self.at('b', 'k', 'j')};")
        test = self.off("", "if (i != 3)", "if (i < p)", f"if ({self.at('b', 'i', 'k')} > 0)")
        return (f"struct {{ T *first, *end; }} table[n + p + 2], *rows = table;\n"
                "__typeof__(rows) table_end = rows + n + p + 1 - near;\n"
                f"for (long z = 0; z < n + p + 2; z++) rows[z].end = (rows[z].first = {array} + z * ld)"
                " + m - (m && near == 1 && z == p / 2);\n"
                '__asm__("" : "+r"(rows), "+r"(table_end) : : "memory");\n'
                f"{self.upward('i', 0, 'n')} {self.upward('k', 0, self.off('p', 'i'))} {{ S sum = 0;\n"
                f"{test} {along} {work}\n{self.at('d', 'i', 'k')} = sum; }}")


class Intervals(Idiom):
    """Each cell of a triangle takes the best split of its interval."""

    def nest(self, _):
        self.depth, self.index = 3, self.rng.choice(["int", "long"])
        cell = self.at("c", "i", "j")

        def update(value):
            order = self.off(">", "<", ">=", "!=")
            return f"{{ T value = {value}; " + self.rng.choice(
                [f"if (value {order} {cell}) {cell} = {self.off('value', 'value + 1')};",
                 f"if (!({cell} {order} value)) {cell} = value;", f"{cell} = MAX({cell}, value);"]) + " }"

        sides = [self.at("c", "i", self.off("k", "k + 1")), self.at("c", self.off("k + 1", "k"), "j")]
        near = self.rng.sample([self.at("c", "i + 1", "j - 1"), self.at("c", "i", "j - 1"),
                                self.at("a", "i", "j")], self.rng.randrange(3))
        return (f"for ({self.index} i = n - 1; i >= 0; i--) {self.upward('j', 'i + 1', 'n')} {{\n"
                f"{' '.join(map(update, near))}\n"
                f"{self.upward('k', self.off('i + 1', 'i'), 'j')} {update(self.blend(sides))} }}")


class Triangles(Idiom):
    """Triangles that are stored row after row, and reached by a formula or a running count."""

    def nest(self, _):
        self.depth, self.spelling = 3, "fixed"
        self.index = self.rng.choice(["int", "int", "long", "size_t", "unsigned"])
        is_lower, is_upward = self.rng.random() < 0.6, self.rng.random() < 0.7
        starts = ["@ * (@ + 1) / 2", "(@ * @ + @) / 2", "@ * (@ - 1) / 2", "@ * @"] if is_lower else [
            "@ * (2 * n - @ - 1) / 2", "n * @ - @ * (@ + 1) / 2", "@ * (2 * (n + m) - @ + 1) / 2",
            "n * (n - 1) / 2 - (n - @) * (n - @ - 1) / 2"]
        start = self.rng.choice(starts)

        def flat(array, place):
            return f"AT({array}, ((T *){array})[{place}])"

        def cell(array, row, column):
            return flat(array, f"{self.off(start, *starts).replace('@', f'({row})')} + {column}")

        counts = self.rng.random() < 0.4
        target = flat("c", "place") if counts else cell("c", "i", "j")
        near = self.rng.sample([cell("c", "i + 1", "j"), cell("c", "i", "i"), cell("c", "j", "j"), target,
                                cell("c", "i + 1", "j + 1"), cell("a", "i", "j"), flat("a", "place"),
                                self.at("b", "j", "i")], self.rng.randrange(3))
        term = self.rng.choice([f"{self.at('a', 'i', 'k')} * {self.at('b', 'j', 'k')}",
                                f"{cell('a', 'i', 'k')} * {self.at('b', 'k', 'j')}",
                                f"{cell('c', 'i', 'k')} * {cell('c', 'j', 'k')} / 64"])
        inner = self.upward("k", 0, "j") if is_lower else self.upward("k", "j + 1", "n")
        across = self.upward("j", 0, self.off("i + 1", "i", "i + 2", "m")) if is_lower else self.upward(
            "j", self.off("i + 1", "i", 0), "n")
        rows = self.upward("i", self.off(0, 1), "n") if is_upward else f"for ({self.index} i = n; i-- > 0;)"
        step = self.off("place++", "place += 2", "place += i > 2", "place += j % 2")
        return (f"{self.index} place = {self.off(0, 'p')}; {rows} {{ {across} {{ S sum = 0;\n"
                f"{self.rng.choice([f'{inner} sum += {term};'] * 3 + [''])}\n"
                f"{target} = {self.blend(['sum', *near])}; {step}; }}\n"
                f"{self.off('', 'place++;', 'place -= place > 0;', 'place += p;')} }}"
                f"{self.rng.choice(['', ' last = place;'])}")


class Coordinates(Idiom):
    """Loops of a few steps over the parts of a point, with small arrays between them."""

    def nest(self, _):
        self.depth, parts = 3, self.rng.choice([2, 3, 3, 4])
        # A row of `d` stands for an array that outlives the loops.
        gap = self.rng.choice(["gap[@]", "gap[@]", self.at("d", 0, "@")])

        def each(work):
            test = self.off("", "if (k != 1)", "if (k < i)", f"if ({self.at('b', 'i', 'k')} > 0)")
            return f"{self.upward('k', self.off(0, 1), self.off(parts, parts - 1))} {test} {{ {work} }}\n"

        own, other = gap.replace("@", "k"), gap.replace("@", self.off("k", f"{parts - 1} - k", "0", "j % 2"))
        point = self.at("c", self.off("i", "j"), self.off("k", "k + 1", "j"))
        source = self.at(self.off("a", "c"), "j", self.off("k", "k + j"))
        steps = [each(f"{own} = {self.blend([source, self.at('a', 'i', 'k')])}; size += {other};"),
                 self.off("", "if (size > 0)", "if (i != j)") + " size = size / 4 - total;",
                 self.off("", "if (i != j)", "if (size > 1)") + self.rng.choice(
                     [each(f"{point} += {other} * size;"), each(f"sum[k] += {other} * size;"),
                      f"{self.at('c', 'i', 'j')} = size;"]),
                 self.off("", "total = MAX(total, size);", f"last += {gap.replace('@', '1')} > 0;")]
        return (f"{self.upward('i', 0, 'n')} {{ T sum[4] = {{0, 1, 2, 3}};\n"
                f"{self.upward('j', 0, self.off('m', 'i'))} {{ T gap[4] = {{1, 1, 1, 1}}; S size = 0;\n"
                f"{' '.join(steps)} }}\n{each(self.at('d', 'i + 1', 'k') + ' = sum[k];')} }}")


class Relaxation(Idiom):
    """A sweep in place that keeps its greatest change."""

    def nest(self, _):
        cell = self.at("c", "i + 1", "j + 1")
        near = [self.at("c", "i + 1", "j"), self.at("c", "i", "j + 1"),
                self.at(self.rng.choice("ac"), "i + 2", self.off("j + 1", "j"))]
        change = self.rng.choice([f"{cell} - old"] + [f"sqrt({cell}) - old"] * self.real)
        order = self.off(self.rng.choice("<>"), ">=", "<=")
        searches = [f"if (change {order} total) total = change;", "total = MAX(change, total);",
                    f"if (!(total {order} change)) total = change;"]
        searches += ["total = fmax(total, fabs(change));", "total = fmin(total, change) + 0.0f;"] * self.real
        return (f"total = {self.off('total', '0.0 / (m - m)') if self.real else 1};\n"
                f"{self.upward('i', 0, 'n')} {self.upward('j', 0, self.off('m', 'i'))} {{ S old = {cell};\n"
                f"{cell} = {self.blend(near)}; S change = {change};\n"
                f"{self.off('', 'if (j > 0)', 'if (old > 0)')} {{ {self.rng.choice(searches)} }} }}")


class Tallies(Idiom):
    """Counts, sums, searches and flags under conditions, beside a store or alone."""

    def update(self, name, kind, term):
        test, other = (self.test(["i", "j"], []) for _ in range(2))
        order = self.rng.choice(["<", ">", ">=", "<="])
        flag = self.rng.choice([0, 1, self.off(1, 2, 7)])
        forms = {"sum": [f"{name}++;", f"{name} += {term};", f"{name} -= {term};", f"{name} ^= {term};"],
                 "search": [f"if ({term} {order} {name}) {name} = {term};", f"{name} = MAX({name}, {term});",
                            f"if ({other} && {term} {order} {name}) {name} = {term};",
                            f"if ({term} + 1 {order} {name}) {name} = {term} + {self.off(1, 2)};",
                            f"if ({other} {self.off('&&', '||')} {name} < {term}) {name} = {term};"],
                 "flag": [f"{name} = {flag};", f"{name} = {name} && {other};", f"{name} |= {other};"]}
        first, second = (self.rng.choice(forms[self.off(kind, *forms)]) for _ in range(2))
        return self.rng.choice([f"if ({test}) {{ {first} }}"] * 3
                               + [first, f"if ({test}) {{ {first} }} else {{ {second} }}"])

    def nest(self, _):
        cell, scope = self.at("c", "i + 1", "j + 1"), self.rng.choice([0, 0, 1])
        near = self.rng.sample([self.at("a", "i", "j"), self.at("b", 0, "j"), self.at("c", "i", "j"),
                                self.at("c", "i + 1", self.off("j + 2", "j"))], 2)
        starts, updates, ends = "", "", ""
        for name in ["u", "v", "w"][:self.rng.choice([1, 1, 2, 3])]:
            kind = self.rng.choice(["sum", "search", "flag"])
            kinds = ["int", "int", "unsigned", "long", "unsigned char", "short"]
            own = self.rng.choice(kinds + {"search": [self.type] * 4, "flag": ["_Bool"] * 4}.get(kind, []))
            is_real = own in ("double", "float")
            term = "value" if is_real else self.rng.choice(["small", "small", "(int)j", f"({own})small"])
            starts += f"{own} {name} = {self.off(self.rng.choice([0, 1]), 'p', 5, -1)}; "
            beats = f"{self.test(['i', 'j'], [])} && value {self.off('>', '<', '>=')} {name}"
            updates += f"if ({beats}) {name} = value;" if is_real else self.update(name, kind, term)
            ends += f"total = {name};" if is_real else f"last = (last * 3 + {name}) % 1000003;"
        small = "(value > 0.5) * 9 - (value < 0) * 7" if self.real else "value % 100 - 40"
        store = self.rng.choice(["", f"{cell} = value;", f"if (value > {cell}) {cell} = value;"])
        across = self.rng.choice([self.upward("j", 0, self.off("m", "i"))] * 3
                                 + [f"for ({self.index} j = m; j-- > 0;)"])
        inner = f"{across} {{ T value = {self.blend(near)}; int small = {small};\n{store} {updates} }}"
        rows = self.upward("i", 0, "n")
        return f"{rows} {{ {starts} {inner} {ends} }}" if scope else f"{starts} {rows} {inner} {ends}"


class PickedRows(Idiom):
    """Data says how far back a row looks, as in a knapsack, or which row is meant."""

    def nest(self, _):
        drawn = self.at("a", "i", 0)
        weight = f"(int)({drawn} * 9 + {self.off(9, 3)})" if self.real else f"(int)({drawn} % 19)"
        shape = self.rng.choice(["down", "down", "up", "table", "table", "row"])
        own, last = {"table": ("i + 1", "i"), "row": ("w & 3", self.off("i", 1))}.get(shape, (0, 0))
        cell, behind = self.at("c", own, "j"), self.at("c", last, self.off("j - w", "j + w", "j - w - 1"))
        value = self.blend([self.at("c", last, "j"), self.at("b", 0, "j") if shape == "row" else behind])
        store = self.rng.choice([f"{cell} = {value};", f"if ({value} > {cell}) {cell} = {value};"])
        loop = {"down": f"for (int j = m; j >= w; j--) {store}",
                "up": f"for (int j = w; j < (int)m; j++) {store}",
                "table": f"for (int j = 0; j < (int)m; j++) if (j >= w) {{ {store} }} else {cell} = {drawn};",
                "row": f"{self.upward('j', 0, 'm')} {store}"}[shape]
        return f"{self.upward('i', 0, 'n')} {{ const int w = {weight};\n{loop} }}"


class Increments(Idiom):
    """A matrix and vectors whose elements lie a run-time distance apart."""

    def nest(self, _):
        x, y = self.at("b", 0, "j * near"), self.at("c", 0, f"@ * {self.off('near', 'p % 3', '(near + 1)')}")
        work = self.rng.choice([f"sum += {self.at('a', 'i', 'j')} * {x};",
                                f"{y.replace('@', 'j')} += {self.at('a', 'i', 'j')} * first;",
                                f"sum -= {self.at('a', 'j', 'i')} * {y.replace('@', 'j')} / 64;"])
        return (f"{self.upward('i', 0, 'n')} {{ S sum = 0, first = {x.replace('j *', 'i *')};\n"
                f"{self.upward('j', 0, self.rng.choice('mi'))} {work} {y.replace('@', 'i')} += sum; }}")


IDIOMS = [Intervals, RollingRows, RollingRows, Elimination, Sweeps, CopiedBack, SizedRows, Triangles,
          Coordinates, Relaxation, Tallies, Tallies, PickedRows, Increments]
