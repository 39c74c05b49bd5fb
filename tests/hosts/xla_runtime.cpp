// Calls a handler as XLA does, and writes down what it is asked for.
#include <string>

#include "opwright/hosts/xla/abi.h"

using namespace opwright::xla;
using Handler = Failure*(const CallFrame*);

static std::string diary;
static void* spare;
static size_t spare_bytes;
static bool is_lent;

static Failure* note(const std::string& event, bool fails = false) {
  diary += (diary.empty() ? "" : " ") + event + ";";
  return fails ? reinterpret_cast<Failure*>(&diary) : nullptr;
}

extern "C" uint32_t traits(Handler* handler) {
  Metadata metadata{};
  MetadataExtension extension{{sizeof(extension), kMetadataExtension, nullptr}, &metadata};
  CallFrame frame{};
  frame.header.extension = &extension.base;
  handler(&frame);
  return metadata.traits;
}

// `data` has two operands and a result, each of three floats, and then the scratch memory.
extern "C" const char* call(Handler* handler, const char* name, void** data, int scratch_bytes) {
  diary.clear();
  spare = data[3];
  spare_bytes = scratch_bytes;
  Api api{};
  api.create_failure = [](CreateFailure* given) {
    return note("fail " + std::to_string(given->code) + " " + given->message, true);
  };
  api.destroy_failure = [](DestroyFailure*) {};
  api.get_message = [](GetMessage* given) {
    given->message = "XLA's own words";
    given->code = kResourceExhausted;
  };
  api.get_stream = [](GetStream*) -> Failure* { return nullptr; };
  // Like jaxlib, it refuses an alignment over 16, and gives no more than that. It has one block.
  api.allocate = [](Allocate* given) {
    given->data = static_cast<char*>(spare) + 16;
    const bool fails = given->alignment > 16 || given->size + 16 > spare_bytes || is_lent;
    is_lent |= !fails;
    return note("allocate", fails);
  };
  api.free = [](Free* given) {
    is_lent = false;
    return note(given->data == static_cast<char*>(spare) + 16 ? "free" : "bad free");
  };

  const int64_t dims[] = {3};
  const Buffer a{{}, 11, data[0], 1, dims}, b{{}, 11, data[1], 1, dims};
  const Buffer result{{}, 11, data[2], 1, dims};
  const Buffer* buffers[] = {&a, &b, &result};
  const int64_t words[] = {1, 0, 1, 2, 0, 0, 1, 0, 1, 1};
  const Array arguments{kS64, std::size(words), words};
  const Text text{name, std::string(name).size()};
  const int types[] = {kArrayAttribute, kStringAttribute};
  const void* attributes[] = {&arguments, &text};
  CallFrame frame{};
  frame.api = &api;
  frame.operands = {{}, 2, nullptr, buffers};
  frame.results = {{}, 1, nullptr, buffers + 2};
  frame.attributes = {{}, 2, types, nullptr, attributes};
  handler(&frame);
  return diary.c_str();
}
