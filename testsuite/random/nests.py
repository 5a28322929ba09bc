"""Random loop nests: imperfect, triangular and conditional, with carried scalars and checks,
in many spellings. nest-driver.c runs them."""

import random

PRELUDE = """
#include <math.h>
#include <stddef.h>
#include "nest-driver.h"
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define SWAP(x, y) do { __typeof__(x) held = x; x = y; y = held; } while (0)
// As std::min and std::max do it.
#define PICK(x, order, y) ({ __auto_type one = x; __auto_type two = y; *(*two order *one ? two : one); })
#define BELOW(U, x, limit) ({ __auto_type place = x; if ((U)place >= (U)(limit)) stop(place); place; })
static const short table[2][13] = {{3, 1, 4, 1, 5, 9, 2, 6}, {2, 7, 1, 8, 2, 8, [12] = 5}};
"""
TYPES = {"double": "DOUBLES", "float": "FLOATS", "unsigned": "INTEGERS",
         "unsigned long long": "INTEGERS", "unsigned char": "INTEGERS", "_Bool": "FLAGS"}
INDEX_TYPES = ["int"] * 5 + ["long", "size_t", "unsigned", "short", "unsigned char"]


class Kernel:
    def __init__(self, rng):
        self.rng = rng
        self.type = rng.choice(["double"] * 3 + ["float", "unsigned"] + list(TYPES))
        self.real = self.type in ("double", "float")
        self.scalar_type = self.type if rng.random() < 0.8 else (
            "double" if self.real else "unsigned long long")
        self.index = rng.choice(INDEX_TYPES)
        self.signed = self.index in ("int", "long", "short")
        self.spelling = rng.choice(["flat", "flat", "variable", "fixed", "rows"])
        self.depth = rng.choice([2, 2, 3, 3, 3, 4])
        self.wildness = rng.choice([0.03, 0.1, 0.3])
        self.names = 0
        # Accesses near one point of a grid, as in stencils, recurrences and wavefronts.
        self.is_grid = rng.random() < 0.3
        # Which two loops walk that grid's diagonals.
        self.diagonal = rng.choice([None] * 4 + [slice(2), slice(-2, None)])
        self.has_offsets = self.spelling != "rows" and rng.random() < 0.1
        self.swaps = self.spelling != "rows" and rng.random() < 0.15
        # The outermost loop fills the first row of `d` anew, and then only reads it or works in it.
        self.scratch = rng.choice([None] * 10 + ["read", "written", "written"])
        # The pointers are fields, as in a struct or in vectors.
        self.is_in_memory = rng.random() < (0.4 if self.swaps else 0.05)
        self.has_checks = rng.random() < 0.2
        self.has_short_loops = rng.random() < 0.2

    def chance(self, weight=1.0):
        return self.rng.random() < self.wildness * weight

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def subscript(self, counter, counters):
        if not self.chance():
            return counter
        other = self.rng.choice(counters)
        if self.rng.random() < 0.3:
            return self.folded(counter, other)
        return self.rng.choice(
            [f"{counter} + 1", f"{counter} + 2", f"{counter} + {other}", f"2 * {counter}", "0",
             f"{counter} / 2", f"MIN({counter} + 1, n)", "n"]
            + ([f"{counter} - 1", f"n - 1 - {counter}"] if self.signed else []))

    def folded(self, x, y):
        """Periodic, clamped and mirrored subscripts."""
        return self.rng.choice(
            [f"({x} + 1) % (n + 1)", f"({x} + n) % (n + 1)", f"({x} + 1) % 21", f"({x} == 0 ? n : {x} - 1)",
             f"({x} + {y} < n ? {x} + {y} : 0)", f"({x} < 2 ? 0 : {x} > n ? n : {x} - 1)",
             f"__builtin_abs((int){x} - (int){y})"])

    def subscripts(self, counters):
        if self.is_grid and len(counters) > 1 and not self.chance(0.5):
            down, along = self.rng.choice([1, 1, 1, 0, 2]), self.rng.choice([1, 1, 0, 0, 2, 3])
            if self.diagonal:
                length, start = counters[self.diagonal]
                return f"{start} + {down}", f"{length} + {start} + {along}"
            return f"{counters[-2]} + {down}", f"{counters[-1]} + {along}"
        row, column = (self.rng.sample(counters, 2) if len(counters) > 1 else counters * 2)
        if self.rng.random() < 0.6 and counters.index(row) > counters.index(column):
            row, column = column, row
        return ("0" if self.rng.random() < 0.15 else self.subscript(row, counters),
                self.subscript(column, counters))

    def element(self, array, counters):
        row, column = self.subscripts(counters)
        if self.scratch and array == "d":
            row, column = "0", self.subscript(self.rng.choice(counters[1:] or counters), counters)
        if self.has_offsets and array == "c":
            column += self.rng.choice([" + near", " + near", " + far"])
        return self.at(array, row, column)

    def at(self, array, row, column):
        if self.spelling == "flat":
            return f"AT({array}, {array}[{self.checked(f'({row}) * ld + ({column})', 'limits[1]')}])"
        return f"AT({array}, {array}[{self.checked(row, 'limits[0]')}][{self.checked(column, 'most')}])"

    def checked(self, subscript, limit):
        if not self.has_checks or self.rng.random() < 0.5:
            return subscript
        return f"BELOW({self.rng.choice(['size_t', 'size_t', 'long', 'unsigned'])}, {subscript}, {limit})"

    def check(self, counters, scalars):
        x, y = self.rng.choice(counters), self.rng.choice(counters)
        test = self.rng.choice([f"{x} < most", f"{x} + {y} <= limits[0]", f"{x} != limits[0]", "p != 0",
                                f"{x} >= 0 && {y} < most", f"{x} < 3 || {y} < most", f"{x} * ld < limits[1]"])
        return f"if (!({test})) fail({self.rng.choice(counters + scalars)});"

    def operand(self, counters, scalars):
        kind = self.rng.random()
        if kind < 0.2 and scalars:
            return self.rng.choice(scalars)
        if self.chance(0.3):
            return f"(T)({self.rng.choice(counters + ['3', 'm'])})"
        if self.chance(0.3):
            return self.lookup(counters, scalars)
        usual = "abccc" if self.is_grid else "abd" if self.scratch and len(counters) > 2 else "ab"
        return self.element(self.rng.choice("cd" if self.chance(2) else usual), counters)

    def lookup(self, counters, scalars):
        """From the first row of an array, or from a constant table."""
        x, y = self.element("b", counters), self.operand(counters, scalars)
        place = f"({x} < {y}) + 2 * ({y} < 0.5)" if self.real else f"({x} + {y}) % 13"
        array = self.rng.choice("aaac")
        row = array if self.spelling == "flat" else f"{array}[0]"
        return self.rng.choice([f"AT({array}, {row}[{place}])", f"(T)table[{x} > 0][{place}]"])

    def value(self, counters, scalars, size=2):
        if size == 0 or self.rng.random() < 0.25:
            return self.operand(counters, scalars)
        x, y = (self.value(counters, scalars, self.rng.randrange(size)) for _ in range(2))
        if self.chance(0.5):
            x, y = (self.rng.choice([f"&(T){{{value}}}", f"&{self.element(self.rng.choice('abc'), counters)}"]
                                    + [f"&{scalar}" for scalar in scalars if self.scalar_type == self.type])
                    for value in (x, y))
            return f"PICK({x}, {self.rng.choice('<>')}, {y})"
        if not self.chance(1.5):
            return f"({x} {self.rng.choice('**+-')} {y})"
        # Of two zeros, GCC chooses which `fmax` gives; the sum hides its sign.
        return self.rng.choice(
            [f"MIN({x}, {y})", f"MAX({x}, {y})", f"({self.test(counters, scalars)} ? {x} : {y})",
             f"(T)({x} {self.rng.choice(['||', '&&'])} ({y} && {self.test(counters, scalars)}))"]
            + ([f"({x} / (1 + fabs({y})))", f"sqrt({x} + 0.9)", f"exp({x})", f"log({x})",
                f"(fmax({x}, {y}) + 0.0f)", f"fmin({x}, 0.5)",
                f"copysign(2, {x} < {y} ? -1 : 0.5) * floor({x})"]
               if self.real else [f"({x} >> 2)", f"({x} ^ {y})", f"({y} ? {x} / {y} : 1)",
                                  f"__builtin_popcount({x})"]))

    def test(self, counters, scalars):
        x, y = self.rng.choice(counters), self.rng.choice(counters)
        data = f"{self.operand(counters, scalars)} < {self.operand(counters, scalars)}"
        return self.rng.choice([data, data, f"{x} != {y} + 1", f"{x} > 0", f"{x} % 2 == 0",
                                f"{x} < {y}", f"{x} < m && {data}", f"{x} == 0 || {y} == 0",
                                "p > 9", f"{x} == 1 || {data}", f"{x} != {y}", f"{x} + {y} < n",
                                f"{x} > 0 && {y} < n", f"{x} - {y} >= 0 && {x} - {y} < 7",
                                f"{x} < 3 || {x} > 17"])

    def statement(self, counters, scalars):
        if self.has_checks and self.rng.random() < 0.2:
            return f"{self.check(counters, scalars)} {self.statement(counters, scalars)}"
        if self.chance(0.7):
            otherwise = f" else {{ {self.statement(counters, scalars)} }}" * self.chance(2)
            return (f"if ({self.test(counters, scalars)}) "
                    f"{{ {self.statement(counters, scalars)} }}{otherwise}")
        if self.chance(0.7):
            target, values = self.element("c", counters), [self.value(counters, scalars) for _ in range(3)]
            return (f"if ({self.test(counters, scalars)}) {target} = {values[0]}; else "
                    + f"if ({self.test(counters, scalars)}) {target} += {values[1]}; else " * self.chance(2)
                    + f"{target} = {values[2]};")
        if self.chance(0.15) and self.spelling != "rows":
            return f"CLEAR({self.element('c', counters)}, {self.rng.choice(['3', 'm'])});"
        if scalars and self.rng.random() < 0.6:
            target = scalars[-1] if not self.chance(2) else self.rng.choice(scalars)
        else:
            target = self.element(self.rng.choice({None: "ccd", "read": "c", "written": "d"}[self.scratch]),
                                  counters)
        if not self.real and self.rng.random() < 0.3:
            return f"{{ T value = {self.value(counters, [])}; {target} = MAX({target}, value); }}"
        if self.real and self.rng.random() < 0.1:
            size = self.rng.choice(["fabs", "floor", "trunc"]) + f"({self.value(counters, [], 1)})"
            return self.rng.choice([f"{target} = fmax({target}, {size} + 0.25f);"] + [
                f"{{ S size = {size}; if ({test}) {target} = size; }}"
                for test in (f"size > {target}", f"size < {target}", f"!({target} >= size)")])
        if self.scalar_type == self.type and self.chance(0.5):
            return f"{target} = PICK(&{target}, >, &{self.element('a', counters)});"
        operator = self.rng.choice(["+=", "+=", "-=", "="])
        return f"{target} {operator} {self.value(counters, scalars if self.chance(3) else [])};"

    def header(self, counter, counters):
        first, end = "0", "n" if self.scratch and not self.chance() else self.rng.choice("nmp")
        if self.has_short_loops and len(counters) >= self.rng.choice([1, self.depth - 2, self.depth - 1]) > 0:
            first = self.rng.choice(["0", "0", "0", "1", counters[0]])
            end = f"{first} + {self.rng.choice([2, 3, 3, 4, 5])}"
        elif counters and self.rng.random() < 0.3:
            outer = self.rng.choice(counters)
            first, end = self.rng.choice([("0", outer), ("0", f"{outer} + 1"), (outer, end),
                                          (f"{outer} + 1", end), (outer, f"{outer} + 9"),
                                          (f"MAX({outer}, 4) - 4", f"MIN({outer} + 5, {end})")])
        elif self.chance():
            first, end = self.rng.choice([("1", end), ("0", "21"), ("0", f"MIN(n, {end} + 2)")])
        start = f"{self.index} {counter} = {first}"
        forms = [f"{start}; {counter} < {end}; {counter}++"]
        if self.chance(2):
            forms = [f"{start}; {counter} < {end}; {counter} += 2",
                     f"{self.index} {counter} = {end}; {counter}-- > {first};",
                     f"{start}; {counter} < {end} && {counter} < {first} + 12; {counter}++",
                     f"{start}; ({counter} <= m) & ({counter} < {end}); {counter}++",
                     f"{start}; {counter} < MIN(p, {end} + 3); {counter}++",
                     f"{start}; {counter} < PICK(&(long){{p}}, <, &(long){{{end} + 3}}); {counter}++"]
            if self.signed:
                forms += [f"{start}; {counter} <= {end} - 1; {counter}++",
                          f"{self.index} {counter} = {end} - 1; {counter} >= {first}; {counter}--"]
            if first == "0" and "MIN" not in end:
                forms.append(f"{start}; {counter} != {end}; {counter}++")
        return f"for ({self.rng.choice(forms)})"

    def scratch_loop(self, outer, target, source):
        counters = [outer, self.fresh("i")]
        value = self.element(source, counters)
        value = self.rng.choice([value, value, f"{value} - {self.value(counters, [], 1)}"])
        return f"{self.header(counters[1], [outer])} {self.element(target, counters)} = {value};\n"

    def loop(self, counters, scalars):
        counter = self.fresh("i")
        body = self.body(counters + [counter], scalars)
        if self.scratch and not counters:
            body = self.scratch_loop(counter, "d", self.rng.choice("aabc")) + body
            if self.scratch == "written" or self.chance():
                body += self.scratch_loop(counter, "c", "d")
        if self.chance(0.3):
            leave = f"if ({counter} > {self.rng.choice(['m', 'p', *counters])} + 2) break;\n"
            body = self.rng.choice([leave + body, body + leave])
        if self.swaps and not counters:
            body += self.rng.choice(["SWAP(c, d);", "SWAP(c, d);", "SWAP(a, b);"])
        if self.chance(0.3):
            return (f"{{ {self.index} {counter} = 0; do {{\n{body}\n}} while (++{counter} < m); "
                    f"last += {counter}; }}")
        text = f"{self.header(counter, counters)} {{\n{body}\n}}"
        if counters and self.real and self.chance(0.6):
            tests = [f"{self.rng.choice(['', '', '(T)p * '])}{self.element(array, counters)} != 0"
                     for array in self.rng.choice(["a", "a", "ab", "c"])]
            joined = self.rng.choice([" || ", " | ", " && "]).join(f"({test})" for test in tests)
            return f"if ({joined}) {text}"
        if counters and self.chance(0.4):
            return f"if ({self.test(counters, scalars)}) {text}"
        return text

    def body(self, counters, scalars):
        parts = []
        if len(counters) == self.depth:
            if self.chance(2):
                scalars = scalars + [self.fresh("t")]
                parts.append(f"S {scalars[-1]} = {self.value(counters, scalars[:-1])};")
            return "\n".join(parts + [self.statement(counters, scalars)
                                      for _ in range(self.rng.choice([1, 1, 1, 2, 3]))])
        has_scalar = self.rng.random() < (0.6 if len(counters) == self.depth - 1 else 0.1)
        if has_scalar:
            start = self.rng.choice(["0", self.element("c", counters), self.value(counters, scalars)])
            scalars = scalars + [self.fresh("s")]
            parts.append(f"S {scalars[-1]} = {start};")
        if self.chance(2):
            parts.append(self.statement(counters, scalars))
        parts.append(self.loop(counters, scalars))
        if has_scalar:
            result = self.rng.choice([scalars[-1], f"{scalars[-1]} * {self.operand(counters, [])}"])
            store = f"{self.element('c', counters)} {self.rng.choice(['=', '=', '+='])}"
            special = f"if ({self.test(counters, [])}) {store} {scalars[-1]} + 1; else " * self.chance()
            parts.append(f"{special}{store} {result};")
        if self.chance(2):
            parts.append(self.rng.choice([self.loop, self.statement])(counters, scalars))
        return "\n".join(parts)

    def nest(self, carried):
        return self.loop([], carried)

    def text(self, name):
        nest = self.nest(["total"] if self.chance(2) else [])
        pointer = {"flat": "T *%s", "variable": "T (*%s)[ld]", "fixed": "T (*%s)[FIXED_ROW]",
                   "rows": "T **%s"}[self.spelling]
        arrays = " ".join(f"{pointer % a} = arrays[{n}];" for n, a in enumerate("abcd"))
        if self.is_in_memory:
            arrays += ' __typeof__(a) fields[] = {a, b, c, d}, *all = fields; __asm__("" : "+r"(all));\n'
            arrays += "".join(f"__typeof__(all) {a}_in = all;\n#define {a} {a}_in[{n}]\n"
                              for n, a in enumerate("abcd"))
        stride = self.index if self.index in ("int", "long", "size_t", "unsigned") else "int"
        return (f"static void {name}(int n_, int m_, int p_, long ld_, void **arrays, double *out) {{\n"
                f"typedef {self.type} T; typedef {self.scalar_type} S;\n"
                f"{self.index} n = n_, m = m_, p = p_; {stride} ld = ld_; {arrays}\n"
                f"long near = offsets[0], far = offsets[1], most = limits[0];\n"
                f"S total = 1; long last = 0;\n{nest}\n"
                "out[0] = total; out[1] = last + 1000 * ((void *)c != arrays[2]);\n}\n"
                + "".join(f"#undef {a}\n" for a in "abcd" * self.is_in_memory))

    def entry(self, name):
        return (f"{{{name}, {TYPES[self.type]}, sizeof({self.type}), {self.spelling.upper()}, "
                f"{self.depth}, {int(self.index in ('int', 'long'))}}},")


def program(seed, count, idioms):
    """A fifth of the nests are of the classes `idioms`."""
    rng = random.Random(seed)
    kernels = {f"k{n}": (rng.choice(idioms) if n % 5 == 4 else Kernel)(rng) for n in range(count)}
    return "\n".join([PRELUDE, *(kernel.text(name) for name, kernel in kernels.items()),
                      "const struct kernel TABLE[] = {",
                      *(kernel.entry(name) for name, kernel in kernels.items()), "{0}};\n"])
