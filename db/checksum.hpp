// A 64-bit checksum, to notice damage and change. It is no defence against tampering.
// Files store its values, so it never changes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <type_traits>

namespace redux::db {

class Checksum {
 public:
  // Each value is a number, or a run of bytes.
  template <class... Values>
  Checksum& add(const Values&... values) {
    (add_one(values), ...);
    return *this;
  }

  std::uint64_t value() const { return value_; }

  // 16 hexadecimal digits.
  std::string text() const {
    std::string digits;
    for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[value_ >> shift & 15];
    return digits;
  }

 private:
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void add_one(Number number) { mix(&number, sizeof number); }

  // A word at a time, since a first call waits for the checksums of all a table's cubins.
  void add_one(const std::ranges::contiguous_range auto& bytes) {
    static_assert(sizeof bytes[0] == 1);
    const std::size_t whole = bytes.size() / 8 * 8;
    for (std::size_t at = 0; at < whole; at += 8) mix(bytes.data() + at, 8);
    if (whole < bytes.size()) mix(bytes.data() + whole, bytes.size() - whole);
    add_one(std::uint64_t{bytes.size()});
  }

  // Each step can be undone, so a change to one word always shows.
  void mix(const void* data, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, data, size);
    value_ = (value_ ^ word) * 0x9e3779b97f4a7c15;
    value_ ^= value_ >> 32;
  }

  std::uint64_t value_ = 1;
};

}  // namespace redux::db
