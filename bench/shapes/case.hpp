// One reduction of rows, columns or segments to time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bench/case.hpp"

namespace bench {

enum class Layout { rows, columns, segments };

struct LayoutName {
  std::string_view name;
  Layout layout;
};

inline constexpr std::array<LayoutName, 3> layouts = {
    {{"rows", Layout::rows}, {"columns", Layout::columns}, {"segments", Layout::segments}}};

struct ShapedCase {
  LayoutName kind;
  std::string lengths;  // "64", or how those of segments vary
  std::uint64_t outputs;
  std::uint64_t size;
  std::vector<int> offsets;  // of segments

  std::uint64_t length() const { return size / outputs; }
};

// About `size` elements in runs of one length.
ShapedCase equal_runs(const LayoutName& kind, std::uint64_t size, std::uint64_t length);

// Segments of power-law and of uniform lengths, and one huge among a million tiny or empty ones.
std::vector<ShapedCase> ragged_segments(std::uint64_t size);

}  // namespace bench
