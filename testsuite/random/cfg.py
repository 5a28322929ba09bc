"""Random C programs with arbitrary control flow: irreducible loops, switches with shared targets,
self-loops, dead ends, asm goto and abnormal edges. They end, and print a checksum of all they did."""

import random

PRELUDE = """
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct pair { unsigned x, y; };
unsigned g[4096], h[4096], lone;
struct pair s, t;
static jmp_buf resume;
__attribute__((noipa)) void touch(unsigned *p) { p[1] += 3; lone ^= *p; }
__attribute__((noipa)) void maybe_jump(unsigned v) { if (v % 4 == 0) longjmp(resume, 1); }
"""


def value(rng):
    return rng.choice(["a", "b", "c", str(rng.randrange(9)), "a + b", "c * 3 + 1"])


def place(rng):
    offset = rng.randrange(-2, 3)
    return rng.choice([f"p[{offset}]", f"p[{offset}]", f"q[{offset}]", f"g[{2048 + offset}]",
                       f"h[{2048 + offset}]", f"h[i + {offset}]", "g[2048 + (a & 3)]", "lone",
                       "s.x", "s.y", "t.x", f"own[{offset + 2}]",
                       f"((unsigned char *)p)[{rng.randrange(-3, 9)}]"])


def statement(rng):
    scalar = rng.choice("abc")
    return rng.choice([
        f"{scalar} = {value(rng)};", f"{scalar} += {place(rng)};", f"{scalar} ^= {place(rng)};",
        f"{scalar} += {place(rng)};", f"{place(rng)} = {value(rng)};",
        f"{place(rng)} = {value(rng)};", f"{place(rng)} = {value(rng)};",
        rng.choice(["p++;", "p--;", "q += 2;", "i++;", "i -= 2;", "p = q;", "q = h + 2048;"]),
        rng.choice(["s = t;", "t = s;", f"memset(p, {rng.randrange(3)}, 12);", "touch(q);",
                    "memmove(q, p + 1, 20);", "i++;", "p++;"]),
    ])


def jump(rng, block, blocks):
    """Every jump backwards burns fuel."""
    target = rng.randrange(blocks + 1) if rng.random() < 0.6 else block + rng.randrange(3)
    target = min(target, blocks)
    return f"goto L{target};" if target > block else f"if (--fuel > 0) goto L{target};"


def terminator(rng, block, blocks, abnormal):
    kind = rng.random()
    if kind < 0.05:
        shared = statement(rng)
        return f"if (b & 2) {{ {statement(rng)} {shared} touch(p); }} else {{ {shared} {statement(rng)} }}"
    if kind < 0.55:
        return f"if (({value(rng)}) & {rng.choice([1, 2, 4])}) {{ {jump(rng, block, blocks)} }}"
    if kind < 0.68:
        cases = "".join(f"case {n}: case {n + 4}: {{ {jump(rng, block, blocks)} }} break; "
                        for n in range(3))
        return f"switch (a % 7) {{ {cases}}}"
    if kind < 0.72:
        ending = rng.choice(["abort();", "for (;;) { }", "for (;;) { lone++; }"])
        return f"if (fuel == 1000 + (int)(b & 1)) {{ {ending} }}"
    if kind < 0.76:
        return "if (c % 5 == 0) return a;"
    if kind < 0.79:
        target = min(block + 1 + rng.randrange(3), blocks)
        return f'if (c & 8) asm goto("" : : : "memory" : L{target});'
    if kind < 0.82 and abnormal:
        return "if (--fuel > 0) leave_if(b % 3);"
    if kind < 0.9 and abnormal:
        first, second = (rng.randrange(blocks + 1) for _ in range(2))
        return f"if (--fuel > 0) {{ void *to = b & 1 ? &&L{first} : &&L{second}; goto *to; }}"
    return ""


def function(rng, name, blocks):
    abnormal = rng.random() < 0.15
    lines = [f"__attribute__((noipa)) unsigned {name}(unsigned *p, unsigned *q, unsigned a) {{",
             "__label__ left; unsigned b = a / 3, c = 7, own[5] = {1, 2}; int i = 2048, fuel = 40;"]
    if abnormal:
        lines.append("__attribute__((noinline)) void leave_if(unsigned v) { if (!v) goto left; }")
    if rng.random() < 0.1:
        lines.append("if (setjmp(resume)) return lone;")
        extra = ["maybe_jump(a);"]
    else:
        extra = []
    for block in range(blocks):
        body = [statement(rng) for _ in range(rng.choice([0, 0, 1, 2, 4]))]
        body += extra if rng.random() < 0.2 else []
        lines.append(f"L{block}:; " + " ".join(body))
        lines.append(terminator(rng, block, blocks, abnormal))
    lines.append(f"L{blocks}: return a + 3 * b + 5 * c + own[1] + own[3];\nleft: return lone;\n}}")
    return "\n".join(lines)


def program(seed, functions=40):
    rng = random.Random(seed)
    parts = [PRELUDE]
    parts += [function(rng, f"f{n}", rng.choice([2, 5, 9, 16, 40])) for n in range(functions)]
    parts.append("int main(void) {\nunsigned sum = 0;\nfor (unsigned run = 0; run < 12; run++) {")
    parts += [f"sum = sum * 31 + f{n}(g + 2048, g + 2046 + run % 5, sum + run);"
              for n in range(functions)]
    parts.append("}\nfor (int i = 0; i < 4096; i++) sum = sum * 31 + g[i] + 7 * h[i];")
    parts.append('printf("%u %u %u\\n", sum, lone, s.x + s.y + t.x + t.y);\n}\n')
    return "\n".join(parts)
