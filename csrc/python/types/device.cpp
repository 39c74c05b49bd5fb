// The device type, and what else may stand for a device.
#include "opwright/core/platform/error.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

struct DeviceObject {
  PyObject base;
  Device device;
};

PyTypeObject* device_type = nullptr;

Ref new_device(PyTypeObject* /*type*/, PyObject* arguments, PyObject* keywords) {
  PyObject* type = nullptr;
  PyObject* index = Py_None;
  parse_arguments(arguments, keywords, "O|O:device", {"type", "index"}, &type, &index);
  if (!PyUnicode_Check(type) && !is_device(type)) {
    fail(ErrorKind::Type, "device() takes a string, an int or a device, not ", type_name(type));
  }
  const Device device = to_device(type);
  if (index == Py_None) return from_device(device);
  if (number_kind(index) != NumberKind::Int) {
    fail(ErrorKind::Type, "a device's index must be an int, not ", type_name(index));
  }
  if (device.has_index()) fail(ErrorKind::Runtime, "device '", device, "' already has an index");
  return from_device(Device(device.type(), to_int64(index)));
}

Ref device_str(PyObject* self) { return from_text(to_string(to_device(self))); }

Ref device_repr(PyObject* self) {
  const Device device = to_device(self);
  const std::string index = device.has_index() ? concat(", index=", device.index()) : "";
  return from_text(concat("device(type='", device.type(), "'", index, ")"));
}

Py_hash_t device_hash(PyObject* self) {
  const Device device = to_device(self);
  const Py_hash_t place = Py_hash_t{device.index()} + device.has_index();
  return place * Py_hash_t{kDeviceTypeCount} + static_cast<Py_hash_t>(device.type());
}

Ref compare_devices(PyObject* self, PyObject* other, int op) {
  const bool comparable =
      Py_TYPE(other) == device_type ||
      (role_of(other) == TypeRole::Device && optional_attribute(other, kPackageMarker));
  if (!comparable || (op != Py_EQ && op != Py_NE)) return share(Py_NotImplemented);
  return from_bool((to_device(self) == to_device(other)) == (op == Py_EQ));
}

Ref device_kind(PyObject* self) { return from_text(to_string(to_device(self).type())); }

Ref device_index(PyObject* self) {
  const Device device = to_device(self);
  return device.has_index() ? from_int(device.index()) : none();
}

Ref reduce_device(PyObject* self) {
  return reduce_to("_rebuild_device", own(PyTuple_Pack(1, device_str(self).get())));
}

Ref rebuild_device(PyObject* /*module*/, PyObject* text) {
  return from_device(Device(to_text(text)));
}

PyGetSetDef device_properties[] = {
    property<device_kind>("type", "The kind of device, such as 'cuda'."),
    property<device_index>("index", "Which device of that kind, or None for the current one."),
    {},
};
PyMethodDef device_methods[] = {nullary<reduce_device>("__reduce__", nullptr), {}};
PyMethodDef device_functions[] = {unary<rebuild_device>("_rebuild_device", nullptr), {}};

}  // namespace

void add_device_type(PyObject* module) {
  PyType_Slot slots[] = {doc_slot("device(type, index=None)\n--\n\n"
                                  "Where a tensor's data lives: device('cpu'), device('cuda:1')."),
                         slot(Py_tp_new, Guarded<new_device>::call),
                         slot(Py_tp_str, Guarded<device_str>::call),
                         slot(Py_tp_repr, Guarded<device_repr>::call),
                         slot(Py_tp_hash, device_hash),
                         slot(Py_tp_richcompare, Guarded<compare_devices>::call),
                         slot(Py_tp_getset, device_properties),
                         slot(Py_tp_methods, device_methods),
                         {}};
  device_type = add_type(module, "device", sizeof(DeviceObject), slots, 0);
  checked(PyModule_AddFunctions(module, device_functions));
}

bool is_device(PyObject* object) noexcept {
  if (role_of(object) == TypeRole::Device) return true;
  return PyUnicode_Check(object) ? !is_dtype(object) : number_kind(object) == NumberKind::Int;
}

Device to_device(PyObject* object) {
  if (Py_TYPE(object) == device_type) return reinterpret_cast<DeviceObject*>(object)->device;
  if (PyUnicode_Check(object)) return Device(to_text(object));
  if (role_of(object) == TypeRole::Device) return Device(str_of(object));
  return {kCUDA, to_int64(object)};
}

Ref from_device(Device device) {
  auto* object = new_instance<DeviceObject>(device_type);
  object->device = device;
  return Ref(&object->base);
}

}  // namespace opwright::python
