// A threaded copy loop with ordinary stores. memcpy would not do: its method varies by machine.
#include <cstdint>

using Register [[gnu::vector_size(__BIGGEST_ALIGNMENT__)]] = char;

// Both addresses start a cache line.
extern "C" void copy_lines(Register* to, const Register* from, int64_t bytes, int threads) {
  const int64_t count = bytes / static_cast<int64_t>(sizeof(Register));
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int64_t i = 0; i < count; ++i) {
    const Register value = from[i];
    asm volatile("" ::: "memory");  // or the compiler would call memcpy
    to[i] = value;
  }
}
