// { dg-do run }
// { dg-each {-O0} {-O1 -g} {-O2 -fcompare-debug} {-O2 -g -flto} }
// { dg-options "+extract=loops" }
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define TEST __attribute__((noipa)) static
struct big {
  long cells[8];
};

TEST int several_exits(const int *p, int n, int wanted) {
  int last = -1;
  int sum = 0;
  for (int i = 0; i < n; i++) { // { dg-optimized "extracted 'several_exits.loop16" }
    if (p[i] == wanted)
      return 1000 + i;
    if (p[i] < 0)
      goto negative;
    last = p[i];
    sum += last;
  }
  return sum * 10 + last;
negative:
  return -sum;
}

TEST void add(int *to, int v) {
  *to += v;
}

TEST long shared(int parameter, struct big by_value, int n) {
  int array[4] = {1, 2, 3, 4};
  for (int i = 0; i < n; i++) { // { dg-optimized "extracted" }
    int own[2] = {i, 0};
    add(&own[1], own[0]);
    add(&parameter, own[1]);
    array[i % 4] += parameter;
    by_value.cells[i % 8]++;
  }
  return array[1] + parameter + by_value.cells[2];
}

TEST struct big result_in_memory(int n) {
  struct big result = {{0}};
  for (int i = 0; i < n; i++) // { dg-optimized "extracted" }
    result.cells[i % 8] += i;
  return result;
}

TEST int two_loops_one_phi(int c, int n) {
  int v = 1;
  if (c)
    for (int i = 0; i < n; i++) // { dg-optimized "extracted" }
      v = v * 3 % 17;
  else
    for (int i = 0; i < n; i++) // { dg-optimized "extracted" }
      v += v % 5;
  return v;
}

TEST long variable_sizes(int n, int rows[n][n], ...) {
  va_list arguments;
  va_start(arguments, rows);
  long sum = 0;
  for (int i = 1; i < n; i++) { // { dg-optimized "extracted" }
    int row[i];
    row[i - 1] = va_arg(arguments, int);
    add(&rows[i][i - 1], row[i - 1]);
    sum += rows[i][i - 1];
  }
  va_end(arguments);
  return sum;
}

TEST int nested_function(int n) {
  int total = 0;
#ifndef __clang__
  __attribute__((noinline)) void count(int to) {
    for (int i = 0; i < to; i++) // { dg-optimized "extracted" }
      add(&total, i);
  }
  count(n);
#endif
  return total;
}

TEST void never_returns(int n) {
  for (;;)
    if (printf("%d\n", n--) < 3) // { dg-optimized "extracted" }
      exit(0);
}

int main(void) {
  const int values[] = {1, 2, 3, -1};
  int rows[3][3] = {{0}};
  printf("%d %d %d\n", several_exits(values, 3, 9), several_exits(values, 4, 2),
         several_exits(values, 4, 9));
  printf("%ld %d %d\n", shared(5, result_in_memory(20), 7), two_loops_one_phi(0, 9),
         two_loops_one_phi(1, 9));
  printf("%ld %d\n", variable_sizes(3, rows, 4, 5), nested_function(5));
  never_returns(12);
}
// { dg-final { same-as-plain } }
