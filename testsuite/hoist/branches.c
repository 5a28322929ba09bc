// { dg-do run }
// { dg-options "-O1 -fno-tree-fre -fno-tree-pre -fno-code-hoisting -fno-tree-sink +hoist +dump=hoist" }
static int seen;
__attribute__((noipa)) static void note(int v) {
  seen = seen * 10 + v;
}

// The inner branch's accesses rise to the outer one, and the load through the loaded pointer too.
__attribute__((noipa)) static void nested(int **table, int *flag, int a, int b) {
  if (a) {
    if (b) {
      const int v = **table;
      *flag = 3;
      note(v);
    } else {
      const int v = **table;
      *flag = 3;
      note(v + 1);
      note(0);
    }
  } else {
    const int v = **table;
    *flag = 3;
    note(v + 2);
    note(9);
  }
}

int main(void) {
  int cell = 1;
  int *pointer = &cell;
  nested(&pointer, &cell, 1, 1);
  nested(&pointer, &cell, 1, 0);
  nested(&pointer, &cell, 0, 0);
  return seen != 14059;
}
// { dg-final { scan-dump-times hoist {hoisted a load that 2 branches share} 4 } }
// { dg-final { scan-dump-times hoist {hoisted a store that 2 branches share} 2 } }
