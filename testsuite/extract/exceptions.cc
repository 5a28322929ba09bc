// { dg-do run }
// { dg-each {-O0 +extract=loops} {-O2 -g +extract=loops} {-O2 -g +extract=all} }
#include <cstdio>
#include <string>

struct Noisy {
  int id;
  ~Noisy() { std::printf("~%d ", id); }
};

[[gnu::noipa]] static int fail_at(int i, int limit) {
  if (i == limit)
    throw i;
  return i;
}

// The handler uses what the loop had computed when it threw.
static int caught_outside(int limit) {
  int sum = 0;
  try {
    for (int i = 0; i < 5; i++) { // { dg-optimized "extracted" }
      sum += fail_at(i, limit);
      sum = 2 * sum + fail_at(i + 10, limit);
    }
  } catch (int at) {
    return -100 * sum - at;
  }
  return sum;
}

template <class T>
std::string cleaned_inside(T limit) {
  std::string text = "a string too long to be stored inline ";
  for (int i = 0; i < 3; i++) { // { dg-optimized "extracted" }
    const Noisy noisy{i};
    text += static_cast<char>('a' + fail_at(i, limit));
  }
  return text;
}

static int caught_inside(int limit) {
  int failures = 0;
  for (int i = 0; i < 4; i++) // { dg-optimized "extracted" }
    try {
      fail_at(i % 2, limit);
    } catch (...) {
      failures++;
    }
  return failures;
}

int main() {
  std::printf("%d %d %d %d\n", caught_outside(3), caught_outside(12), caught_outside(99),
              caught_inside(1));
  std::puts(cleaned_inside(9).c_str());
  try {
    cleaned_inside(1);
  } catch (int at) {
    std::printf("%d\n", at);
  }
}
// { dg-final { same-as-plain } }
