// Has the linker send a library's calls of a function through one of ours. The build finds each
// use of the macro, and passes `--wrap` for it.
#pragma once

#include <cstdint>

namespace opwright::aten::internal {

// Each takes at most eight integers or pointers, so those that we do not need pass through unread.
using Word = intptr_t;
using Wrapped = Word(Word, Word, Word, Word, Word, Word, Word, Word);

// Calls the function, and lets other threads have the GIL meanwhile.
Word without_gil(Wrapped* wait, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h);

}  // namespace opwright::aten::internal

// `through` gets the function, and then its arguments. A pointer to a member at an odd address
// would be taken for a virtual one.
#define OPWRIGHT_WRAP(through, name)                                                         \
  extern "C" Wrapped __real_##name;                                                          \
  extern "C" [[gnu::aligned(16)]] Word __wrap_##name(Word a, Word b, Word c, Word d, Word e, \
                                                     Word f, Word g, Word h) {               \
    return through(__real_##name, a, b, c, d, e, f, g, h);                                   \
  }
