// Reads sizes and ranges of sizes. Bad text is refused with the cause and the fix.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace redux::tuner {

// 1000, 1_000, 1e3, 2.5E6, 2^20, 4k or 1Mi.
std::uint64_t parse_size(std::string_view text);

// A list of sizes, `A..B` (both ends and the 1, 2, 5 series between) and `A..B:x2` (by a ratio).
// Sorted, without repeats.
std::vector<std::uint64_t> parse_sizes(std::string_view text);

}  // namespace redux::tuner
