// Which stored peak bandwidths are to be believed.
#pragma once

#include <algorithm>
#include <array>

#include "db/records.hpp"

namespace redux::db {

// 0 if unknown. A file from release 1.0 has a peak for an integrated GPU too, and it is too low.
inline double known_peak_gbs(const Device& device) {
  constexpr std::array integrated_archs = {72, 87, 101, 110, 121};  // Xavier, Orin, Thor and GB10
  return std::ranges::count(integrated_archs, device.arch) > 0 ? 0 : device.peak_gbs;
}

}  // namespace redux::db
