#include "opwright/python/frameworks/torch/keys.h"

#include <cstdint>
#include <optional>

#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
namespace {

constexpr size_t kWordsSearched = 24;  // what a TensorImpl occupies on the heap, at the least
constexpr size_t kMostKeySets = 8;
constexpr size_t kAutogradWord = 3;  // after the virtual table, the counts and the storage

uint64_t plain_key_sets[kMostKeySets];
size_t plain_key_set_count = 0;
size_t key_set_word = 0;
bool is_learning = true;

// The TensorImpl, if it is the first field of the Python object.
const uint64_t* words_of(PyObject* tensor) { return *reinterpret_cast<uint64_t**>(tensor + 1); }

std::optional<size_t> find_key_set(PyObject* tensor) {
  if (!api().is_tested_version) return {};
  const auto [address, bits] = innards_of(tensor);
  if (address == nullptr || address != words_of(tensor)) return {};
  for (size_t word = 0; word < kWordsSearched; ++word) {
    if (words_of(tensor)[word] == bits) return word;
  }
  return {};
}

}  // namespace

bool has_plain_keys(PyObject* tensor) noexcept {
  for (size_t i = 0; i < plain_key_set_count; ++i) {
    if (words_of(tensor)[key_set_word] == plain_key_sets[i]) return true;
  }
  return false;
}

bool is_new_to_autograd(PyObject* tensor) noexcept {
  return has_plain_keys(tensor) && words_of(tensor)[kAutogradWord] == 0;
}

void remember_plain_keys(PyObject* tensor) {
  // Off meanwhile, since the search runs Python code, and so may let another thread in.
  if (!std::exchange(is_learning, false)) return;
  const std::optional<size_t> word = find_key_set(tensor);
  if (!word || (plain_key_set_count > 0 && *word != key_set_word)) return;
  key_set_word = *word;
  plain_key_sets[plain_key_set_count++] = words_of(tensor)[*word];
  is_learning = plain_key_set_count < kMostKeySets;
}

}  // namespace opwright::python::torch
