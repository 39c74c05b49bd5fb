#include "opwright/core/call/generator.h"

#include <unistd.h>

#include "opwright/core/platform/error.h"

namespace opwright::detail {

uint64_t system_seed() {
  uint64_t seed = 0;
  if (getentropy(&seed, sizeof(seed)) != 0) {
    fail(ErrorKind::Runtime, "the system gave no random seed: pass a generator");
  }
  return seed;
}

}  // namespace opwright::detail
