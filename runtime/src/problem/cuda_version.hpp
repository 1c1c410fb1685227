// CUDA's versions, which it writes as 12040 for 12.4.
#pragma once

#include <string>

namespace redux::core {

constexpr int major_of(int version) { return version / 1000; }

inline std::string version_text(int version) {
  return std::to_string(major_of(version)) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace redux::core
