// Finds the address in whatever holds a caller's array: a pointer, anything with get() such as
// thrust::device_ptr, or anything with data() such as a device vector or a span.
#pragma once

#include <cstdint>
#include <redux/types.hpp>
#include <type_traits>
#include <utility>

namespace redux {
inline namespace v1_1 {

namespace detail {

template <class Holder, class = void>
inline constexpr bool has_get = false;
template <class Holder>
inline constexpr bool has_get<Holder, std::void_t<decltype(std::declval<Holder&>().get())>> = true;

// A range has a size too.
template <class Holder, class = void>
inline constexpr bool is_range = false;
template <class Holder>
inline constexpr bool is_range<Holder, std::void_t<decltype(std::declval<Holder&>().data()),
                                                   decltype(std::declval<Holder&>().size())>> =
    true;

// Gives nullptr for anything that holds no array.
template <class Holder>
auto address_in(Holder&& holder) {
  if constexpr (std::is_pointer_v<std::decay_t<Holder>>) {
    return holder;
  } else if constexpr (is_range<Holder>) {
    return address_in(holder.data());
  } else if constexpr (has_get<Holder>) {
    return address_in(holder.get());
  } else {
    return nullptr;
  }
}

template <class Holder>
using AddressIn = decltype(address_in(std::declval<Holder>()));
template <class Holder>
using ElementIn = std::remove_cv_t<std::remove_pointer_t<AddressIn<Holder>>>;

// A stream is a pointer too.
template <class Holder>
inline constexpr bool holds_array =
    std::is_pointer_v<AddressIn<Holder>> && !std::is_void_v<ElementIn<Holder>> &&
    !std::is_same_v<ElementIn<Holder>, CUstream_st>;
template <class Holder>
using IfArray = std::enable_if_t<holds_array<Holder>, int>;

template <class Holder>
using IfHeld = std::enable_if_t<std::is_class_v<Holder> && holds_array<const Holder&>, int>;

inline constexpr std::uint64_t unknown_size = UINT64_MAX;

template <class Holder>
std::uint64_t size_in([[maybe_unused]] const Holder& holder) {
  if constexpr (is_range<const Holder>) return holder.size();
  return unknown_size;
}

// A span may be a small part of its allocation, which is all that the library can check.
inline void require_room(std::uint64_t size, std::uint64_t needed, const std::string& what) {
  if (needed <= size) return;
  throw Error(REDUX_ERROR_INVALID_ARGUMENT, what + " has " + std::to_string(size) +
                                                " elements, but the call needs " +
                                                std::to_string(needed));
}

}  // namespace detail

}  // namespace v1_1
}  // namespace redux
