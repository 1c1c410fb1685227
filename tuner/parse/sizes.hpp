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

// The same, or a size as a spreadsheet writes it: "1,000,000", "1 000 000", "1,00E+06". A size of 0
// gives none. `separator` is that of the file's cells, which tells how it writes decimals.
std::vector<std::uint64_t> parse_size_cell(std::string_view text, char separator);

}  // namespace redux::tuner
