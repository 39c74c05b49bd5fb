// `opwright.cuda`. It knows CUDA only as a `Backend`, so it is the same in a build without one.
#include <pybind11/pybind11.h>

#include <cstdint>
#include <exception>
#include <utility>

#include "opwright/python/cuda/objects.h"
#include "opwright/python/interpreter/errors.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/values.h"

namespace opwright::cuda::detail {
namespace {

namespace py = pybind11;
using namespace py::literals;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

// None is the current device.
Device device_of(const py::object& argument) {
  if (argument.is_none()) return resolve_device(kCUDA);
  const python::ExtensionLock lock;
  if (!python::is_device(argument.ptr())) {
    fail(ErrorKind::Type, "expected a device, a string or an index, not ",
         python::type_name(argument.ptr()));
  }
  const Device device = python::to_device(argument.ptr());
  OPWRIGHT_CHECK(device.is_cuda(), "expected a cuda device, not ", device);
  return resolve_device(device);
}

int usable_devices() {
  try {
    return backend(kCUDA).device_count();
  } catch (const Error&) {
    return 0;
  }
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error&) {
    python::raise_current_exception();
  } catch (const python::PythonError&) {
    python::raise_current_exception();
  }
}

template <class T>
py::class_<T> add_class(py::module_& module, const char* name, const char* doc) {
  py::class_<T> type(module, name, doc, py::module_local());
  type.attr("__module__") = "opwright.cuda";
  return type;
}

void add_devices(py::module_& module) {
  module.def(
      "is_available", [] { return usable_devices() > 0; }, "Return whether CUDA can be used.");
  module.def("device_count", &usable_devices, "Return the number of usable CUDA devices.");
  module.def(
      "current_device", [] { return backend(kCUDA).current_device(); },
      "Return the index of this thread's current device.");
  module.def(
      "set_device",
      [](const py::object& device) { backend(kCUDA).set_device(device_of(device).index()); },
      "device"_a, "Make `device` this thread's current device.");
  module.def(
      "synchronize",
      [](const py::object& device) {
        const Device chosen = device_of(device);
        const py::gil_scoped_release released;
        backend(kCUDA).synchronize_device(chosen);
      },
      "device"_a = py::none(), "Wait for all the work on a device.");
}

void add_memory(py::module_& module) {
  module.def(
      "memory_allocated",
      [](const py::object& device) {
        return usable_devices() > 0 ? backend(kCUDA).memory_allocated(device_of(device)) : 0;
      },
      "device"_a = py::none(), "Return the bytes that Opwright's tensors hold on a device.");
  module.def(
      "empty_cache",
      [] {
        if (has_backend(kCUDA)) backend(kCUDA).empty_cache();
      },
      WithoutGil(), "Give the driver the device and pinned memory that no tensor holds.");
}

py::object record_event(const StreamObject& stream, py::object event) {
  if (event.is_none()) event = py::cast(EventObject(false));
  if (!py::isinstance<EventObject>(event)) {
    fail(ErrorKind::Type, "expected an Event, not ", python::type_name(event.ptr()));
  }
  event.cast<EventObject&>().record(&stream);
  return event;
}

uintptr_t address_of(const StreamObject& self) {
  return reinterpret_cast<uintptr_t>(self.stream().handle);
}

void add_stream(py::class_<StreamObject>& type) {
  type.def(py::init(
               [](const py::object& device) { return StreamObject::create(device_of(device)); }),
           "device"_a = py::none())
      .def_property_readonly("device",
                             [](const StreamObject& self) {
                               return py::reinterpret_steal<py::object>(
                                   python::from_device(self.stream().device).release());
                             })
      .def_property_readonly("cuda_stream", &address_of, "The `cudaStream_t`, as an integer.")
      .def(
          "query", [](const StreamObject& self) { return backend(kCUDA).is_idle(self.stream()); },
          "Return whether all of the stream's work is done.")
      .def(
          "synchronize",
          [](const StreamObject& self) { backend(kCUDA).synchronize(self.stream()); }, WithoutGil(),
          "Wait for all of the stream's work.")
      .def(
          "wait_stream",
          [](const StreamObject& self, const StreamObject& other) {
            backend(kCUDA).wait_stream(self.stream(), other.stream());
          },
          "stream"_a, "Make later work wait for what `stream` holds now.")
      .def(
          "wait_event",
          [](const StreamObject& self, const EventObject& event) { event.wait(&self); }, "event"_a,
          "Make later work wait for `event`.")
      .def("record_event", &record_event, "event"_a = py::none(),
           "Record `event`, or a new one, and return it.")
      .def(
          "__eq__",
          [](const StreamObject& a, const StreamObject& b) { return a.stream() == b.stream(); },
          py::is_operator())
      .def("__hash__", &address_of)
      .def("__repr__", [](const StreamObject& self) {
        return py::str("<opwright.cuda.Stream device={} cuda_stream={:#x}>")
            .format(to_string(self.stream().device), address_of(self));
      });
}

void add_event(py::class_<EventObject>& type) {
  type.def(py::init<bool>(), "enable_timing"_a = false)
      .def("record", &EventObject::record, "stream"_a = py::none(),
           "Mark the point that a stream, by default the current one, has been given work up to.")
      .def("wait", &EventObject::wait, "stream"_a = py::none(),
           "Make a stream's later work wait for the event.")
      .def("query", &EventObject::query, "Return whether the event has been reached.")
      .def(
          "synchronize",
          [](const EventObject& self) {
            const auto event = self.recorded();  // another thread may record again meanwhile
            const py::gil_scoped_release released;
            if (event) event->synchronize();
          },
          "Wait until the event is reached.")
      .def("elapsed_time", &EventObject::elapsed_time, "end_event"_a,
           "Return the milliseconds from this event to `end_event`.");
}

void add_contexts(py::module_& module) {
  add_class<Selection>(module, "_Selection", "What `device` and `stream` return.")
      .def("__enter__", &Selection::enter)
      .def("__exit__", [](Selection& self, const py::args&) { self.exit(); });
  module.def(
      "device",
      [](const py::object& device) {
        return device.is_none() ? Selection() : Selection(device_of(device));
      },
      "device"_a, "Return a context in which `device` is current. None changes nothing.");
  module.def(
      "stream",
      [](const StreamObject* stream) {
        return stream == nullptr ? Selection() : Selection(*stream);
      },
      "stream"_a, "Return a context in which `stream` and its device are current.");
  module.def(
      "current_stream",
      [](const py::object& device) { return StreamObject::current(device_of(device)); },
      "device"_a = py::none(), "Return this thread's current stream on a device.");
}

void add_submodule(py::module_ extension) {
  py::register_local_exception_translator(translate);
  py::module_ module = extension.def_submodule("_cuda");
  // Both types come first, so that every signature can name them.
  auto stream = add_class<StreamObject>(module, "Stream", "An ordered queue of work on a device.");
  auto event = add_class<EventObject>(module, "Event", "A point in a stream's work.");
  add_stream(stream);
  add_event(event);
  add_contexts(module);
  add_devices(module);
  add_memory(module);
}

const python::ModuleHook hook([](PyObject* extension) {
  add_submodule(py::reinterpret_borrow<py::module_>(extension));
});

}  // namespace
}  // namespace opwright::cuda::detail
