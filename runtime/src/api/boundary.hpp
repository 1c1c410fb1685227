// What every C entry point does: take in structs of any release, and let no exception out.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "runtime/src/problem/error.hpp"

namespace redux::core {

// Call it in a catch block. Records the exception as this thread's last error.
redux_status record_current_exception() noexcept;

template <class Body>
redux_status guarded(Body body) noexcept {
  try {
    body();
    return REDUX_OK;
  } catch (...) {
    return record_current_exception();
  }
}

template <class T>
T& require(T* pointer, std::string_view what) {
  if (!pointer) refuse("{} is null", what);
  return *pointer;
}

// `first_size` is the struct's size in the first release; no caller's can be smaller.
template <class Struct>
void check_struct_size(const Struct* given, std::size_t first_size, std::string_view what) {
  static_assert(std::has_unique_object_representations_v<Struct>,
                "a later field in the padding would read an older caller's garbage; reserve it");
  constexpr std::size_t largest = 4096;
  const std::size_t size = require(given, what).struct_size;
  if (size < first_size || size > largest) {
    refuse("{} has a struct_size of {}; start it from its _INIT macro", what, size);
  }
}

// Fields that an older caller lacks are zero. Fields that only a newer caller has must be zero,
// whether they follow ours or took a reserved place.
template <class Struct>
Struct take_struct(const Struct* given, std::size_t first_size, std::string_view what) {
  check_struct_size(given, first_size, what);
  const std::size_t shared = std::min(given->struct_size, sizeof(Struct));
  Struct taken{};
  std::memcpy(&taken, given, shared);

  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  bool is_newer =
      std::any_of(bytes + shared, bytes + given->struct_size, [](auto byte) { return byte != 0; });
  if constexpr (requires { taken.reserved; }) is_newer |= taken.reserved != 0;
  if (is_newer) {
    fail(REDUX_ERROR_UNSUPPORTED, "{} sets a field that is newer than this libredux; upgrade it",
         what);
  }
  return taken;
}

inline redux_view take_view(const redux_view* given) {
  constexpr std::size_t first_view_size = 64;
  const redux_view view = take_struct(given, first_view_size, "the view");
  if (view.rank > 0) require(view.sizes, "the view's array of sizes");
  if (view.axis_count > 0) require(view.axes, "the view's array of axes");
  return view;
}

// Fills in as many fields as the caller knows.
template <class Struct>
void give_struct(Struct value, Struct* to, std::size_t first_size, std::string_view what) {
  check_struct_size(to, first_size, what);
  value.struct_size = to->struct_size;
  std::memcpy(to, &value, std::min(to->struct_size, sizeof(Struct)));
}

}  // namespace redux::core
