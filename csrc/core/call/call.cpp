#include "opwright/core/call/call.h"

namespace opwright::detail {

void fail_mixed_devices(const char* op, const char* first, Device first_device, const char* other,
                        Device other_device) {
  fail(ErrorKind::Runtime, op, "(): ", other, " is on ", other_device, ", expected ", first_device,
       ", the same device as ", first);
}

void fail_read_only(const char* op, const char* name) {
  fail(ErrorKind::Value, op, "(): ", name, " is read-only, but this operator writes to it");
}

void fail_undefined_kernel(const char* overload, const char* kernel) {
  fail(ErrorKind::NotImplemented, overload, " is not implemented: this build does not define ",
       kernel);
}

}  // namespace opwright::detail
