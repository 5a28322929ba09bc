/* Where data picks the rows, the innermost loop is taken alone. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} {-O2 -march=native -mno-avx512f} } */
/* { dg-options "+log-paths" } */
#include "checked.h"

KERNEL void in_place(int items, int room, const int *weight, const int *worth, int *best) {
  for (int i = 0; i < items; i++)           /* { dg-missed "does not count to a bound" } */
    for (int j = room; j >= weight[i]; j--) /* { dg-optimized "vectorised 'j'" } */
      if (best[j - weight[i]] + worth[i] > best[j])
        best[j] = best[j - weight[i]] + worth[i];
}

KERNEL void by_rows(int items, int room, const int *weight, const int *worth, int (*best)[room]) {
  for (int i = 1; i < items; i++)  /* { dg-missed "not linear" } */
    for (int j = 0; j < room; j++) /* { dg-optimized "vectorised 'j'" } */
      if (weight[i] <= j) {
        const int with = best[i - 1][j - weight[i]] + worth[i];
        best[i][j] = with > best[i - 1][j] ? with : best[i - 1][j];
      } else {
        best[i][j] = best[i - 1][j];
      }
}

/* Each cell needs one that the loop has just written. */
KERNEL void ways(int coins, int sum, const int *value, unsigned *count) {
  for (int i = 0; i < coins; i++) /* { dg-missed "does not count to a bound" } */
    for (int j = value[i]; j <= sum; j++)
      count[j] += count[j - value[i]];
}

/* This has work only for the distances that a single loop leaves to the original. */
KERNEL void ahead(int rows, int length, const int *shift, int *row) {
  for (int i = 0; i < rows; i++) /* { dg-missed "not linear" } */
    for (int j = 0, by = shift[i]; j < length; j++)
      if (by < 0)
        row[j] += row[j - by];
}

int main(void) {
  enum { ITEMS = 40, ROOM = 400, MARGIN = 5 };
  static int weight[ITEMS];
  static int worth[ITEMS];
  static int table[ITEMS][ROOM];
  static int row[ROOM + MARGIN];
  for (int i = 0; i < ITEMS; i++) {
    weight[i] = i * 7 % 23;
    worth[i] = i * 11 % 31;
  }
  by_rows(ITEMS, ROOM, weight, worth, table);
  show(table, sizeof table);
  ways(ITEMS, ROOM, weight, (unsigned *)row);
  in_place(ITEMS, ROOM - 1, weight, worth, table[3]);
  /* A negative weight reads what the loop has written, and so must a worth that lies in the row. */
  weight[9] = -2;
  in_place(ITEMS, ROOM - MARGIN, weight, worth, table[5] + 2);
  ahead(ITEMS, ROOM, weight, row);
  in_place(5, ROOM - 1, weight, table[7] + 200, table[7]);
  show(table, sizeof table);
  show(row, sizeof row);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
