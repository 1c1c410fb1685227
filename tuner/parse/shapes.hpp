// Reads shapes. Bad text is refused with the cause and the fix.
#pragma once

#include <string_view>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

// "1", "0,2,3" or "(0, 2, 3)", as NumPy counts them: 0 is the first, and -1 the last.
std::vector<int> parse_axes(std::string_view text);
// The same in a spreadsheet, where "1,0" is how some languages write the number 1.
std::vector<int> parse_axes_cell(std::string_view text);

// "4096x1024", along `axes` or else the last; or with its layout in front, as shape_label() has it.
// Each dimension is a size.
Shape parse_shape(std::string_view text, const std::vector<int>& axes = {});

// "COUNT:TOTAL" or "COUNT:TOTAL:LENGTHS".
Shape parse_segments(std::string_view text);

}  // namespace redux::tuner
