// What belongs to a frame stays in it.
// { dg-do run }
// { dg-options "-O1 +extract=loops" }
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define TEST __attribute__((noipa)) static
#ifdef __aarch64__
#define SAVED_REGISTER "x19"
#else
#define SAVED_REGISTER "rbx"
#endif
static jmp_buf resume;

TEST void jump(void) {
  longjmp(resume, 1);
}

TEST int with_setjmp(int n) {
  volatile int jumps = 0;
  while (jumps < n)
    if (!setjmp(resume))
      jump();
    else
      jumps = jumps + 1;
  return jumps;
}

TEST int with_alloca(int n) {
  int *last = nullptr;
  for (int i = 0; i < n; i++) { // { dg-missed "alloca' on line .* must stay" }
    int *cell = alloca(sizeof *cell);
    *cell = last ? *last + i : 1;
    last = cell;
  }
  return last ? *last : 0;
}

TEST int with_va_start(int n, ...) {
  int sum = 0;
  for (int i = 0; i < n; i++) { // { dg-missed "va_start' on line .* must stay" }
    va_list arguments;
    va_start(arguments, n);
    sum += va_arg(arguments, int);
    va_end(arguments);
  }
  return sum;
}

TEST void keep(void **to, void *address) {
  *to = address;
}

TEST int with_frame(int n) {
  void *seen = NULL;
  for (int i = 0; i < n; i++) // { dg-missed "frame_address' on line .* must stay" }
    keep(&seen, __builtin_frame_address(0));
  for (int i = 0; i < n; i++) // { dg-missed "return_address' on line .* must stay" }
    keep(&seen, __builtin_return_address(0));
  for (int i = 0; i < n; i++) // { dg-missed "label address or register variable 'done'" }
    keep(&seen, &&done);
done:
  return seen == &&done;
}

TEST long with_register(long n) {
  register long pinned __asm__(SAVED_REGISTER) = 0;
  for (long i = 0; i < n; i++) // { dg-missed "register variable 'pinned'" }
    __asm__("" : "=r"(pinned) : "0"(pinned + i));
  return pinned;
}

static inline __attribute__((always_inline)) long with_immediate(long v, const int amount) {
  for (long i = 0; i < v % 7; i++) // { dg-missed "always_inline" }
    __asm__("" : "=r"(v) : "0"(v << amount), "i"(amount));
  return v;
}

int main(int argc, char **argv) {
  printf("%d %d %d %d %ld %ld\n", with_setjmp(3), with_alloca(5), with_va_start(3, 4),
         with_frame(2), with_register(5), with_immediate(argc + (argv != NULL), 2));
  return 0;
}
// { dg-final { same-as-plain } }
