#include "opwright/hosts/runtime.h"

#include <new>

#include "opwright/hosts/views.h"

namespace opwright::hosts {

static_assert(OPWRIGHT_BUFFER_ERROR ==
              OPWRIGHT_RUNTIME_ERROR + static_cast<int>(ErrorKind::Buffer));

StreamHandle HostScope::current_stream(Device device) {
  return host_.stream(&host_, to_table(device));
}

// The host takes it back when the call is over.
Storage HostScope::allocate(Device device, size_t nbytes) {
  void* data = nbytes == 0 ? nullptr : host_.scratch(&host_, to_table(device), nbytes);
  if (data == nullptr && nbytes != 0) {
    fail(ErrorKind::OutOfMemory, "the host has no ", nbytes, " bytes to spare on ", device);
  }
  return Storage({.data = data, .nbytes = nbytes, .device = device});
}

OpwrightStatus report_exception(OpwrightHost& host) noexcept {
  const auto report = [&](int status, const char* message) {
    host.fail(&host, static_cast<OpwrightStatus>(status), message);
    return static_cast<OpwrightStatus>(status);
  };
  try {
    throw;
  } catch (const Error& error) {
    return report(OPWRIGHT_RUNTIME_ERROR + static_cast<int>(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return report(OPWRIGHT_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(OPWRIGHT_RUNTIME_ERROR, error.what());
  } catch (...) {
    return report(OPWRIGHT_RUNTIME_ERROR, "a kernel threw something that is not an exception");
  }
}

}  // namespace opwright::hosts
