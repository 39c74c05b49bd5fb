#include "opwright/hosts/failure.h"

#include <new>

#include "opwright/core/platform/error.h"

namespace opwright::hosts {

static_assert(OPWRIGHT_BUFFER_ERROR ==
              OPWRIGHT_RUNTIME_ERROR + static_cast<int>(ErrorKind::Buffer));

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    // Version 1 of the table has no status for the later kinds.
    if (error.kind() > ErrorKind::Buffer) return {OPWRIGHT_VALUE_ERROR, error.what()};
    const int status = OPWRIGHT_RUNTIME_ERROR + static_cast<int>(error.kind());
    return {static_cast<OpwrightStatus>(status), error.what()};
  } catch (const std::bad_alloc&) {
    return {OPWRIGHT_OUT_OF_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {OPWRIGHT_RUNTIME_ERROR, error.what()};
  } catch (...) {
    return {OPWRIGHT_RUNTIME_ERROR, "a kernel threw something that is not an exception"};
  }
}

}  // namespace opwright::hosts
