// Reads shapes. Bad text is refused with the cause and the fix.
#pragma once

#include <optional>
#include <string_view>

#include "tuner/trial.hpp"

namespace redux::tuner {

// As NumPy counts them: 0 is the first, and -1 the last.
int parse_axis(std::string_view text);

// "4096x1024", along `axis` or else the last; or with its layout in front, as shape_label() has it.
// Each dimension is a size.
Shape parse_shape(std::string_view text, std::optional<int> axis = std::nullopt);

// "COUNT:TOTAL" or "COUNT:TOTAL:LENGTHS".
Shape parse_segments(std::string_view text);

}  // namespace redux::tuner
