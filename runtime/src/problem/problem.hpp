// A problem: what is reduced, how, and from where. With the device, it is the key of a winner.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "db/records.hpp"
#include "runtime/src/problem/dtype.hpp"
#include "runtime/src/problem/op.hpp"
#include "runtime/src/problem/placement.hpp"

namespace redux::core {

using Device = db::Device;
using Mode = redux_mode;
using InputState = redux_input_state;

inline constexpr auto modes = std::to_array<Named<Mode>>({{REDUX_MODE_REPEATABLE, "repeatable"},
                                                          {REDUX_MODE_FAST, "fast"},
                                                          {REDUX_MODE_EXACT, "exact"},
                                                          {REDUX_MODE_INVARIANT, "invariant"}});
inline constexpr auto input_states = std::to_array<Named<InputState>>(
    {{REDUX_INPUT_COLD, "cold"}, {REDUX_INPUT_PRODUCED, "produced"}, {REDUX_INPUT_WARM, "warm"}});

inline const Named<Mode>& info(Mode mode) { return row_of(modes, mode, "mode"); }
inline const Named<InputState>& info(InputState state) {
  return row_of(input_states, state, "input state");
}

// The dtype of a map's is that of its first operand, and the accumulator that of its first result.
struct Problem {
  Op op = REDUX_OP_SUM;
  Dtype dtype = REDUX_DTYPE_F32;
  Dtype accumulator = REDUX_DTYPE_F32;
  Mode mode = REDUX_MODE_REPEATABLE;
  InputState input = REDUX_INPUT_COLD;
  Shape shape;

  auto operator<=>(const Problem&) const = default;

  std::uint64_t size() const { return shape.size(); }
  // That it reads of its operands, for each element and in all. A map that reads next to nothing
  // counts as reading its first, since it has as much work.
  int element_bytes() const;
  std::uint64_t bytes() const { return size() * element_bytes(); }

  // Of rows or columns: whether every row of a dense input starts where a vector may.
  bool has_aligned_rows() const;

  // The size of what one block hands to another.
  int partial_bytes() const;
  // Whether that is too long for the workspace's state, as it may be with many results.
  bool has_long_partial() const {
    return mode != REDUX_MODE_EXACT && partial_bytes() > int{kernel::max_partial_bytes};
  }

  // Whether it adds integers in 192 bits, which is what an f64 accumulator means for them.
  bool is_long_sum() const;

  bool has_native_atomic() const;

  // Whether the order of combining can change the result's bits.
  bool is_order_sensitive() const;

  // Its mode and those that share its kernels, so that one tuning serves them all. Each admits the
  // configs of the one before.
  std::span<const Mode> kindred_modes() const;
  Problem strictest() const { return in_mode(kindred_modes().front()); }
  Problem loosest() const { return in_mode(kindred_modes().back()); }

  Problem at(const Shape& other) const;
  // With only the layout of its shape: what its kernels depend on.
  Problem family() const { return at({shape.layout, 1, 0}); }
  Problem in_mode(Mode other) const;
};

// Given an initial state of this dtype, this sum of no elements rounds it.
constexpr Problem rounding_of(Dtype state) {
  return {state == REDUX_DTYPE_EXACT_STATE ? REDUX_OP_SUM : REDUX_OP_SUMSQ, REDUX_DTYPE_F64,
          REDUX_DTYPE_F64, REDUX_MODE_EXACT};
}

// The narrowest state that holds an exact sum of the problem's.
inline Dtype state_of(const Problem& problem) {
  const bool is_wide = info(problem.op).multiplies() && problem.dtype == REDUX_DTYPE_F64;
  return is_wide ? REDUX_DTYPE_WIDE_EXACT_STATE : REDUX_DTYPE_EXACT_STATE;
}

// For a call that is yet to be resolved, whose dtype may be REDUX_DTYPE_AUTO.
Order order_for(Op op, Dtype dtype, Mode mode);

bool takes(Op op, Dtype dtype);
Dtype usual_accumulator(Op op, Dtype dtype);

// Checks every field, and settles an accumulator of REDUX_DTYPE_AUTO: the narrowest that is allowed
// and serves a value of dtype `value` at the problem's shape.
Problem resolve(Problem problem, Dtype value = REDUX_DTYPE_AUTO);

// Settles a value dtype of REDUX_DTYPE_AUTO, and refuses one that the problem cannot give.
Dtype resolve_value(const Problem& problem, Dtype value);

// "f32", or "f32:f64" where the accumulator is not the usual one.
std::string dtype_label(const Problem& problem);
// "sum f32 rows".
std::string describe_family(const Problem& problem);
// "sum f32 at 1e6" or "sum f32 at rows 32x768", with the mode and input state where they are not
// the defaults.
std::string describe(const Problem& problem);

db::Problem to_record(const Problem& problem);
// Empty for a problem that only a later release knows.
std::optional<Problem> from_record(const db::Problem& record);

// The same for a family in the default mode and input state.
db::Family to_family_record(const Problem& problem);
std::optional<Problem> from_record(const db::Family& record);

}  // namespace redux::core
