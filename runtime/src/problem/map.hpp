// A user's map, with the operators that reduce it: all that its kernels depend on. To the rest of
// redux it is one more operator, which is named by the hash of its text.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/problem/problem.hpp"

namespace redux::core {

using kernel::Access;

inline constexpr std::string_view map_prefix = "map_";
inline constexpr std::string_view mask_name = "where";
inline constexpr std::string_view index_name = "i";

// Its arrays, its scalars, its mask and a counter.
inline constexpr int most_map_operands = limits::map_arrays.most + limits::map_scalars.most + 2;

inline constexpr auto accesses =
    std::to_array<Named<Access>>({{Access::dense, "dense"},
                                  {Access::repeated, "repeated"},
                                  {Access::spaced, "spaced"},
                                  {Access::fixed, "fixed"},
                                  {Access::counter, "counter"},
                                  {Access::uniform, "uniform"},
                                  {Access::table, "table"},
                                  {Access::device_scalar, "device_scalar"},
                                  {Access::scalar, "scalar"}});

inline const Named<Access>& info(Access access) { return row_of(accesses, access, "access"); }

struct MapOperand {
  std::string name;
  Dtype dtype;
  Access access = Access::dense;
  bool is_per_run = false;  // the same all along a run
  bool is_bits = false;     // a mask of one bit an element

  auto operator<=>(const MapOperand&) const = default;

  bool moves() const { return access < Access::uniform; }
  bool can_lead() const { return moves() && !is_bits; }
  bool is_scalar() const { return access >= Access::device_scalar; }
  bool is_mask() const { return name == mask_name; }
  // Whether it is an array that the expressions compute with.
  bool is_data() const { return !is_mask() && !is_scalar() && access != Access::counter; }
};

// The first operand of a map that has no array to lead the way.
inline MapOperand counter_operand() {
  return {std::string(index_name), REDUX_DTYPE_I32, Access::counter};
}

struct MapResult {
  Op op;
  Dtype dtype;  // in which the operator takes the expressions' values
  Dtype accumulator;
  std::vector<std::string> expressions;  // two for dot

  auto operator<=>(const MapResult&) const = default;

  // The plain problem that the same values would be in memory.
  Problem problem(Mode mode = REDUX_MODE_REPEATABLE) const {
    return {op, dtype, accumulator, mode};
  }
};

struct Map {
  // Those that move come first. The strategies follow the first, as they would a plain input.
  std::vector<MapOperand> operands;
  std::vector<MapResult> results;

  auto operator<=>(const Map&) const = default;

  int moving_operands() const;
  // That it reads for each element, of the arrays that are not broadcast.
  int element_bytes() const;
  // That stands for all its arrays and tables.
  Dtype promoted_dtype() const;
  // Whose least or greatest value the result has where there is no element.
  Dtype range_of(const MapResult& result) const;
  // The array of this dtype that the expression merely names, if any. It is taken as it is.
  const MapOperand* named_by(std::string_view expression, Dtype dtype) const;
};

// So that a map is the same however its operands were listed. The first is then the widest of
// those that are best for wide loads, or else a counter.
void put_in_order(std::vector<MapOperand>& operands);

// Refuses too many operands, and bad or repeated names.
void check_operands(const Map& map);

// The same map is the same operator, for the life of the process. Refuses a malformed one.
Op define_map(const Map& map);

// "sum f32 of a * b / t; a: bf16; b: bf16; t: f32 fixed per_run". Files store these.
std::string to_text(const Map& map);
Map parse_map(std::string_view text);

// Defines the user's operator or the map that a file keeps.
Op define_stored(const db::Operator& stored);
// Without which their winners mean nothing. It passes over any that only a later release knows.
void define_maps(const std::vector<db::Operator>& stored);

}  // namespace redux::core
