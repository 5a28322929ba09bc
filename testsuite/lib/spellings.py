"""A few kernels in every way that people spell them. Each becomes a function
`kernel(int n, double *a, double *b, double *c)` over three n x n matrices."""

import re
import tempfile

from harness import GCC, GFORTRAN, GXX, in_parallel, plugin, run

# for (i, first, end) is a loop; A(i, j) is an element.
KERNELS = {
    "product": """
        for (i, 0, n) { for (j, 0, n) {
          double s = 0; for (k, 0, n) s += A(i, k) * B(k, j); C(i, j) = s; } }""",
    "solve": """
        for (j, 0, n) { for (i, 0, n) {
          double s = C(i, j); for (k, 0, i) s -= A(i, k) * C(k, j); C(i, j) = s / A(i, i); } }""",
    "columns": """
        for (j, 0, n) { double s = 0; for (i, 0, n) s += A(i, j) * A(i, j); C(0, j) = sqrt(s); }""",
}
COUNTING = "for (int {0} = {1}; {0} < {2}; {0}++)"
FLAT = "{0}[{1} * n + {2}]"
HEADER = """#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((noipa)) static
"""
SIGNATURE = "void kernel(int n, double *a, double *b, double *c)"


def spell(body, element=FLAT, loop=COUNTING):
    body = re.sub(r"for \((\w), (\w), (\w)\)", lambda m: loop.format(*m.groups()), body)
    return re.sub(r"([ABC])\((\w), (\w)\)", lambda m: element.format(m[1].lower(), m[2], m[3]), body)


def plain(body, setup="", **how):
    return f"{HEADER}{SIGNATURE} {{ {setup}\n{spell(body, **how)}\n}}\n"


def through(declarations, parameters, arguments, body, setup="", **how):
    """The nest is in a function that cannot see its caller."""
    return (f"{HEADER}{declarations}\nOPAQUE void nest({parameters}) {{\n{spell(body, **how)}\n}}\n"
            f'#ifdef __cplusplus\nextern "C"\n#endif\n{SIGNATURE} {{ {setup} nest({arguments}); }}\n')


def each(template):
    return " ".join(template.replace("@", name) for name in "abc")


def in_c(body, n):
    table = {"flat": plain(body)}
    for index in ["long", "unsigned", "size_t", "short"]:
        table[index] = through("", f"{index} n, double *a, double *b, double *c", "n, a, b, c", body,
                               loop=COUNTING.replace("int", index))
    table["at most"] = plain(body, loop="for (int {0} = {1}; {0} <= {2} - 1; ++{0})")
    table["unequal"] = plain(body, loop="for (int {0} = {1}; {0} != {2}; {0}++)")
    table["steps"] = plain(body, element="{0}[{1} / 2 * n + {2} / 2]",
                           loop="for (int {0} = 0; {0} < TWICE_{2}; {0} += 2)",
                           setup="\n#define TWICE_n (2 * n)\n#define TWICE_i i\n")
    indexed = {"element": "{0}[{1}][{2}]"}
    table["variable length"] = through("", "int n, " + each("double @[n][n],")[:-1],
                                       "n, (void *)a, (void *)b, (void *)c", body, **indexed)
    table["fixed length"] = through("", "int n, " + each(f"double @[][{n}],")[:-1],
                                    "n, (void *)a, (void *)b, (void *)c", body, **indexed)
    table["three ranks"] = through("", "int n, int plane, " + each("double @[][n][n],")[:-1],
                                   "n, 0, (void *)a, (void *)b, (void *)c", body,
                                   element="{0}[plane][{1}][{2}]")
    table["minimum"] = through("", "int n, int most, double *a, double *b, double *c", "n, n, a, b, c", body,
                               loop="for (int {0} = {1}; {0} < ({2} < most ? {2} : most); {0}++)")
    table["inlined into main"] = (
        f"{HEADER}static double *ga, *gb, *gc;\n"
        f"static void nest(int n, double *a, double *b, double *c) {{ {spell(body)} }}\n"
        f"__attribute__((noipa)) int main(void) {{ nest({n}, ga, gb, gc); return 0; }}\n"
        f"{SIGNATURE} {{ {each('g@ = @;')} main(); }}\n")
    table["after another nest"] = plain(body, setup="""extern double corner[];
        for (int j = 0; j < n / 16; j++)
        for (int i = 0; i < n / 16; i++) corner[j] += a[i * n + j];""") + f"double corner[{n}];"
    table["inside an opaque loop"] = through("OPAQUE int again(int round) { return round < 1; }",
                                             "int n, double *a, double *b, double *c", "n, a, b, c",
                                             f"for (int round = 0; again(round); round++) {{ {body} }}")
    table["leading dimensions"] = through("", "int n, " + each("double *@, long ld@, int from@,")[:-1],
                                          "n, " + each("@ - 3, n, 3,")[:-1], body,
                                          element="{0}[from{0} + {1} * ld{0} + {2}]")
    table["struct"] = through("struct matrix { int rows; long stride; double *data; };",
                              each("const struct matrix *@,")[:-1], "&ma, &mb, &mc",
                              "\n#define n a->rows\n" + body + "\n#undef n\n",
                              setup=each("struct matrix m@ = {n, n, @};"),
                              element="{0}->data[{1} * {0}->stride + {2}]")
    table["assertions"] = through(
        "#include <assert.h>\n"
        "static inline long within(long i, long size) { assert(i >= 0 && i < size); return i; }",
        "int n, long cells, double *a, double *b, double *c", "n, (long)n * n, a, b, c", body,
        element="{0}[within({1} * n + {2}, cells)]")
    table["globals"] = through("int size; double *ga, *gb, *gc;", "void", "",
                               "\n#define n size\n" + body + "\n#undef n\n",
                               setup="size = n; " + each("g@ = @;"), element="g" + FLAT)
    table["rows of pointers"] = through(
        "", "int n, double **a, double **b, double **c", "n, ra, rb, rc", body,
        setup=each("double *r@[n]; for (int i = 0; i < n; i++) r@[i] = @ + i * n;"), **indexed)
    return table


def in_cxx(body, n):
    view = """#include <array>
        #include <vector>
        struct Matrix { std::vector<double> cells; size_t columns;
          double &operator()(size_t i, size_t j) { return cells[i * columns + j]; } };"""
    sized = {"loop": COUNTING.replace("int", "size_t")}
    # The containers are made once, so that timings show the nest.
    copy = "static bool made; if (!made) { made = true; %s }"

    def returning(text, result):
        return text[:text.rindex("}")] + f"if (!getenv(\"TIMING\")) {{ {result} }} }}\n"

    def in_rows(element):
        return returning(through(
            view + "using Rows = std::vector<std::vector<double>>;", each("Rows &@,")[:-1], "ra, rb, rc",
            "\n#define n a.size()\n" + body + "\n#undef n\n",
            setup="static Rows ra, rb, rc; " + copy % each(
                "r@.reserve(n); for (int i = 0; i < n; i++) r@.emplace_back(@ + i * n, @ + i * n + n);"),
            element=element, **sized),
            "for (int i = 0; i < n; i++) memcpy(c + i * n, rc[i].data(), 8L * n);")

    return {
        "operator()": returning(through(
            view, each("Matrix &@,")[:-1], "ma, mb, mc", "\n#define n a.columns\n" + body + "\n#undef n\n",
            setup=each("static Matrix m@{{@, @ + n * n}, size_t(n)};"), element="{0}({1}, {2})", **sized),
            "memcpy(c, mc.cells.data(), 8L * n * n);"),
        "vector of vectors": in_rows("{0}[{1}][{2}]"),
        "at()": in_rows("{0}.at({1}).at({2})"),
        "std::array": through(
            view + f"using Grid = std::array<std::array<double, {n}>, {n}>;", each("Grid &@,")[:-1],
            each("*(Grid *)@,")[:-1], "\n#define n a.size()\n" + body + "\n#undef n\n",
            element="{0}[{1}][{2}]", **sized),
        "std::mdspan": through(
            "#include <mdspan>\nusing View = std::mdspan<double, std::dextents<size_t, 2>>;",
            each("View @,")[:-1], each("View(@, n, n),")[:-1],
            "\n#define n a.extent(0)\n" + body + "\n#undef n\n", element="{0}[{1}, {2}]", **sized),
    }


def in_fortran(body):
    def loops(text):
        text = re.sub(r"for \((\w), 0, (\w)\) ([^{;]*;)", r"for (\1, 0, \2) { \3 }", text)
        text = re.sub(r"for \((\w), 0, n\) {", r"do \1 = 1, n;", text)
        text = re.sub(r"for \((\w), 0, i\) {", r"do \1 = 1, i - 1;", text)
        text = re.sub(r"s ([+-])= ([^;]*)", r"s = s \1 \2", text.replace("double ", ""))
        text = re.sub(r"([ABC])\((\w), (\w)\)", r"\1(\3, \2)", text).replace("(j, 0)", "(j, 1)")
        return text.replace("}", "end do;").replace(";", "\n")

    return {name: f"""module nests
        contains
          subroutine nest(n, a, b, c)
            integer, value :: n
            real(8) :: a({shape}), b({shape}), c({shape}), s
            {loops(body)}
          end subroutine
        end module
        subroutine kernel(n, a, b, c) bind(c)
          use nests
          integer, value :: n
          real(8) :: a(n, n), b(n, n), c(n, n)
          call nest(n, a, b, c)
        end subroutine\n""" for name, shape in [("explicit shape", "n, n"), ("assumed shape", ":, :")]}


SPECIAL = {
    ("product", "walking pointers"): """
        double *out = c;
        const double *row = a;
        for (int i = 0; i < n; i++, row += n)
          for (int j = 0; j < n; j++) {
            double s = 0; const double *q = b + j;
            for (const double *p = row; p < row + n; q += n) s += *p++ * *q;
            *out++ = s; }""",
    ("product", "counting down"): """
        for (int i = n - 1; i >= 0; i--) for (int j = n; j-- > 0;) {
          double s = 0; for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j]; c[i * n + j] = s; }""",
    ("product", "memset of rows"): """
        for (int i = 0; i < n; i++) { memset(c + i * n, 0, n * sizeof *c);
          for (int k = 0; k < n; k++) for (int j = 0; j < n; j++)
            c[i * n + j] += a[i * n + k] * b[k * n + j]; }""",
    ("solve", "memcpy of rows"): """
        memcpy(b, c, sizeof *c * n * n);
        for (int i = 0; i < n; i++) { memcpy(c + i * n, b + i * n, n * sizeof *c);
          for (int k = 0; k < i; k++) for (int j = 0; j < n; j++) c[i * n + j] -= a[i * n + k] * c[k * n + j];
          for (int j = 0; j < n; j++) c[i * n + j] /= a[i * n + i]; }""",
    ("solve", "conditions"): """
        for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {
          double s = c[i * n + j];
          for (int k = 0; k < n; k++) if (k < i) s -= a[i * n + k] * c[k * n + j];
          c[i * n + j] = s / a[i * n + i]; }""",
    ("columns", "mixed types"): """
        static short ones[4096]; if (!ones[0]) for (int j = 0; j < n; j++) ones[j] = 1;
        for (int j = 0; j < n; j++) { double s = 0;
          for (int i = 0; i < n; i++) s += a[i * n + j] * a[i * n + j]; c[j] = sqrt(s) * (float)ones[j]; }""",
    ("columns", "small structs"): """
        struct cell { double value; } *cells = (void *)a;
        for (int j = n - 1; j >= 0; j--) { struct cell sum = {0};
          for (int i = 0; i < n; i++) { struct cell x = cells[i * n + j]; sum.value += x.value * x.value; }
          c[j] = sqrt(sum.value); }""",
}


def all_spellings(kernel, n):
    """By name: the file's suffix and text."""
    body = KERNELS[kernel]
    table = {name: (".c", text) for name, text in in_c(body, n).items()}
    table |= {name: (".c", plain(text)) for (which, name), text in SPECIAL.items() if which == kernel}
    table |= {name: (".cc", text) for name, text in in_cxx(body, n).items()}
    return table | {name: (".f90", text) for name, text in in_fortran(body).items() if GFORTRAN}


def build(kernel, n, folder, flags, arguments=()):
    """Builds each spelling as a library; returns the library and the remarks by name."""
    def build_one(item):
        name, (suffix, text) = item
        source = folder / (re.sub(r"\W+", "-", f"{kernel} {name}") + suffix)
        source.write_text(text)
        compiler = {".c": [GCC], ".cc": [GXX, "-std=c++23"], ".f90": [GFORTRAN]}[suffix]
        library = source.with_suffix(".so")
        with tempfile.TemporaryDirectory() as modules:
            opaque = ["-fno-inline", "-fno-ipa-cp"] * (suffix == ".f90")
            remarks = run(*compiler, *flags, *opaque, *plugin(*arguments), "-fopt-info-optimized-missed",
                          "-shared", "-fPIC", source, "-lm", "-o", library, cwd=modules)
        return name, (library, "\n".join(line for line in remarks.splitlines() if "ssaopt" in line))

    return dict(in_parallel(build_one, all_spellings(kernel, n).items()))
