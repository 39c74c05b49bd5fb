// Floats as text, in any locale. `std::to_chars` would need a newer libstdc++ than
// manylinux_2_28's.
#pragma once

#include <string>

namespace opwright::detail {

std::string fixed_text(double value, int decimals);
std::string scientific_text(double value, int decimals);

// Rounded to the fewest digits that read back the same, in whichever notation is shorter.
std::string shortest_text(double value);

}  // namespace opwright::detail
