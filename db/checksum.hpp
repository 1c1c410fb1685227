// FNV-1a, to notice damage and change. It is no defence against tampering.
#pragma once

#include <cstdint>

namespace redux::db {

class Checksum {
 public:
  template <class Bytes>
  Checksum& add(const Bytes& bytes) {
    for (const auto byte : bytes) value_ = (value_ ^ static_cast<std::uint8_t>(byte)) * prime;
    return *this;
  }

  std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace redux::db
