// `cells[i + 1]` must not become an access 8 bytes past `&cells[i]`: GCC would conclude that it
// never touches the first cell.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} }
// { dg-options "+force" }

static long cells[40], before[8], after[8];

__attribute__((noipa)) static void raise_cells(long first, long end) {
  for (int round = 0; round < 8; round++) { // { dg-optimized "" }
    before[round] = cells[0];
    for (long i = first; i < end; i++)
      cells[i + 1] += cells[20 - i] + round;
    after[round] = cells[0];
  }
}

int main(void) {
  raise_cells(-1, 2);
  return before[3] != 3 || after[3] != 6;
}
