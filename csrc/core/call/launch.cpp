#include "opwright/core/call/launch.h"

namespace opwright::detail {
namespace {

thread_local LaunchRecorder* waiting_recorder = nullptr;

}  // namespace

LaunchRecorder::LaunchRecorder() {
  waiting_recorder = this;
  count_.fetch_add(1, std::memory_order_relaxed);
}

LaunchRecorder::~LaunchRecorder() {
  waiting_recorder = nullptr;
  count_.fetch_sub(1, std::memory_order_relaxed);
}

void LaunchRecorder::offer(Launch* launch, std::initializer_list<const TensorBase*> arguments) {
  if (LaunchRecorder* recorder = std::exchange(waiting_recorder, nullptr)) {
    recorder->keep(launch, arguments);
  } else {
    delete launch;
  }
}

}  // namespace opwright::detail
