// Placement new, ends of life, exceptions and coroutines, under every pass that edits SSA form.
// { dg-do run }
// { dg-each {-O0 +regions +count} {-O2 +forward +hoist +regions +count} {-O2 +extract=all} }
// { dg-options "+force +trace" }
#include <coroutine>
#include <cstdio>
#include <new>

[[gnu::noipa]] static int retyped(void *storage, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    sum += *new (storage) int(i);
    sum += static_cast<int>(*new (storage) float(2.5F * static_cast<float>(i)));
  }
  return sum;
}

[[gnu::noipa]] static int fail_if(bool c) {
  if (c)
    throw 1;
  return 4;
}

static int cell;

[[gnu::noipa]] static int store_that_throws(int c) {
  cell = 1;
  try {
    if (c > 0) {
      const int scoped[2] = {fail_if(c == 1), c};
      cell = 2;
      return scoped[c & 1];
    }
    cell = 2;
  } catch (int) { // As expected.
  }
  return cell;
}

struct Counter {
  struct promise_type {
    Counter get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static std::suspend_always yield_value(int value) {
      cell += value;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

static Counter count_to(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      co_yield i *j;
}

int main() {
  alignas(8) char storage[8];
  std::printf("%d ", retyped(storage, 5));
  for (int c = 0; c < 3; c++)
    std::printf("%d ", store_that_throws(c));
  const Counter counter = count_to(5);
  while (!counter.handle.done())
    counter.handle.resume();
  counter.handle.destroy();
  std::printf("%d\n", cell);
}
// { dg-final { same-as-plain } }
