// The operators, as the host sees them. Their device code is in templates/ops/.
#pragma once

#include <array>
#include <string_view>

#include "runtime/src/model/rows.hpp"

namespace redux::core {

using Op = redux_op;

struct OpInfo {
  Op id;
  std::string_view name;
  std::string_view header;
  std::string_view kernel_template;  // takes the element and accumulator types
  bool selects;                      // its value is one of the elements, so it never rounds
  bool has_index;
  bool has_native_atomic;
};

inline constexpr auto ops = std::to_array<OpInfo>({
    {REDUX_SUM, "sum", "sum.cuh", "Sum", false, false, true},
    {REDUX_MIN, "min", "extreme.cuh", "Min", true, false, true},
    {REDUX_MAX, "max", "extreme.cuh", "Max", true, false, true},
    {REDUX_ARGMIN, "argmin", "arg_extreme.cuh", "ArgMin", true, true, false},
    {REDUX_ARGMAX, "argmax", "arg_extreme.cuh", "ArgMax", true, true, false},
});

inline const OpInfo& info(Op op) { return row_of(ops, op, "operator"); }

}  // namespace redux::core
