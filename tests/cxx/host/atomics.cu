// Atomics on the host, and the program's own names for the library's types.
#include "check.h"
#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <thread>

using pair = std::pair<int, int>;
typedef int tuple;
using namespace std::chrono;

int main() {
  std::atomic<int> count{1};
  std::atomic<bool> is_ready{false};
  std::thread([&] { count += 2, count++, is_ready = true; }).join();
  int expected = 3;
  CHECK(is_ready && count.load() == 4 && !count.compare_exchange_strong(expected, 9) && expected == 4);
  CHECK(count.compare_exchange_strong(expected, 12) && count.fetch_or(1) == 12 && count.exchange(0) == 13);
  CHECK(count.fetch_sub(2, std::memory_order_relaxed) == 0 && count == -2 && is_ready.exchange(false));

  std::map<int, tuple> squares = {pair(3, 9)};
  CHECK(squares[3] == 9 && std::minmax({3, 1, 2}) == pair(1, 3) && duration_cast<microseconds>(2ms).count() == 2000);
  std::for_each_n("abc", 2, note);
  CHECK(noted("ab"));
  puts("done");
}
