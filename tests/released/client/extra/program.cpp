#include <atomic>
#include <cstdio>
#include <limits>

#include "api/functions.h"
#include "opwright/core/backend.h"
#include "opwright/core/device_guard.h"
#include "opwright/core/dlpack.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/isa.h"
#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/parallel.h"
#include "opwright/core/stream.h"

#define EXPECT(...) \
  if (!(__VA_ARGS__)) return std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), 1

using namespace opwright;

int main() {
  const client::Tensor x = client::ramp(3);
  EXPECT(x.total() == 30 && client::total(client::gain(x), 1) == 61);
  EXPECT(client::shift_out(x, 1, client::ramp(3)).total() == 33);
  EXPECT(client::entry::count_array(x) == 3);

  const Device second(kHIP, 1);
  Backend& hip = backend(kHIP);
  {
    const DeviceGuard guard(second);
    const OptionalDeviceGuard none(std::nullopt);
    EXPECT(hip.current_device() == 1);
  }
  EXPECT(hip.current_device() == 0);
  const TensorBase there = to_device(x, second);
  EXPECT(there.device() == second && to_host(there).data<float>()[2] == 20);

  const Stream side = hip.create_stream(second);
  const Event start(side, true);
  start.block(hip.current_stream(second));
  start.synchronize();
  EXPECT(start.is_reached() && start.milliseconds_until(Event(side, true)) == 7);
  hand_over(there, side.handle);
  take_back(there, side.handle);
  const ForeignScope scope(nullptr);
  EXPECT(ForeignScope::active() == nullptr);

  dlpack::Managed* managed = dlpack::to_managed(x);
  EXPECT(managed->view.shape[0] == 3 && dlpack::view_of(x).data == managed->view.data);
  EXPECT(dlpack::from_managed(managed).data_ptr() == x.data_ptr());
  dlpack::Legacy* legacy = dlpack::to_legacy(x);
  EXPECT(dlpack::from_legacy(legacy, false, dlpack::IfMisaligned::Refuse).numel() == 3);

  std::atomic<int64_t> covered = 0;
  parallel_for(0, 100, 10, [&](int64_t first, int64_t last) { covered += last - first; });
  EXPECT(covered == 100);

  const unsigned char byte = 2;
  EXPECT(load<bool>(&byte));
  EXPECT(convert<Half>(2049.0) == 2048.0F && std::numeric_limits<Half>::max() == 65504.0F);
  EXPECT(BFloat16(1.5F) + Float8_e4m3fn(2.0F) + Float8_e5m2(4.0F) == 7.5F);
  try {
    client::complain(0);
  } catch (const Error& error) {
    std::puts(error.what());
  }
}
