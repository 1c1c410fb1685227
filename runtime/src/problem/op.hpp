// The operators, as the host sees them. Their device code is in templates/ops/.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/problem/named.hpp"

namespace redux::core {

// Besides those of types.h, the variants that skip NaN, the users' own and maps have ids too.
using Op = redux_op;

// What an operator computes in, which settles its accumulator and the types of its result.
enum class Arithmetic {
  sums,          // at least f32, or 64-bit integers
  products,      // f64 with an exponent of its own, or 64-bit integers
  counts,        // i64
  tests,         // i64, giving a bool
  selects,       // its value is one of the elements
  magnitudes,    // or the magnitude of one
  bits,          // of integers and bool only
  reals,         // f64
  exponentials,  // at least f32; f64 for integers
  custom,
  mapped,  // each of its results has its own
};

enum class Outputs { value, value_and_index, two_values, stats };

struct Map;

struct OpInfo {
  Op id;
  std::string_view name;
  std::string_view header;
  std::string_view kernel_template;  // takes the element and accumulator types, and skips_nan
  Arithmetic arithmetic;
  int totals = 1;  // values of the accumulator's dtype that it carries
  Outputs outputs = Outputs::value;
  int operands = 1;  // that it reads in step, all of one dtype
  bool skips_nan = false;
  const Map* map = nullptr;  // of a user's map, with the operators that reduce it

  bool has_index() const { return outputs == Outputs::value_and_index; }
  bool is_custom() const { return arithmetic == Arithmetic::custom; }
  bool can_skip_nan() const;
  bool is_variance() const { return header == "variance.cuh"; }
  bool multiplies() const { return header == "products.cuh"; }
  bool has_mode_exact() const { return arithmetic == Arithmetic::sums || header == "mean.cuh"; }
};

inline constexpr auto ops = [] {
  using enum Arithmetic;
  using enum Outputs;
  return std::to_array<OpInfo>({
      {REDUX_OP_SUM, "sum", "sum.cuh", "Sum", sums},
      {REDUX_OP_MIN, "min", "extreme.cuh", "Min", selects},
      {REDUX_OP_MAX, "max", "extreme.cuh", "Max", selects},
      {REDUX_OP_ARGMIN, "argmin", "arg_extreme.cuh", "ArgMin", selects, 1, value_and_index},
      {REDUX_OP_ARGMAX, "argmax", "arg_extreme.cuh", "ArgMax", selects, 1, value_and_index},
      {REDUX_OP_PROD, "prod", "prod.cuh", "Prod", products},
      {REDUX_OP_ALL, "all", "count.cuh", "All", tests},
      {REDUX_OP_ANY, "any", "count.cuh", "Any", tests},
      {REDUX_OP_BIT_AND, "bit_and", "bitwise.cuh", "BitAnd", bits},
      {REDUX_OP_BIT_OR, "bit_or", "bitwise.cuh", "BitOr", bits},
      {REDUX_OP_BIT_XOR, "bit_xor", "bitwise.cuh", "BitXor", bits},
      {REDUX_OP_COUNT_NONZERO, "count_nonzero", "count.cuh", "CountNonzero", counts},
      {REDUX_OP_ASUM, "asum", "sum.cuh", "AbsSum", sums},
      {REDUX_OP_ABSMAX, "absmax", "extreme.cuh", "AbsMax", magnitudes},
      {REDUX_OP_SUMSQ, "sumsq", "products.cuh", "SumOfSquares", sums},
      {REDUX_OP_NORM, "norm", "norm.cuh", "Norm", reals},
      {REDUX_OP_DOT, "dot", "products.cuh", "Dot", sums, 1, value, 2},
      {REDUX_OP_MEAN, "mean", "mean.cuh", "Mean", reals, 2},
      {REDUX_OP_VAR, "var", "variance.cuh", "Variance", reals, 4},
      {REDUX_OP_STD, "std", "variance.cuh", "Deviation", reals, 4},
      {REDUX_OP_LOGSUMEXP, "logsumexp", "logsumexp.cuh", "LogSumExp", exponentials, 2},
      {REDUX_OP_MINMAX, "minmax", "extreme.cuh", "MinMax", selects, 2, two_values},
      {REDUX_OP_STATS, "stats", "variance.cuh", "Stats", reals, 4, stats},
  });
}();

// Refuses an id that a caller made up.
const OpInfo& info(Op op);

// The variant that skips NaN, named as in NumPy: "nansum". Refuses an operator that has none.
Op skipping_nan(Op op);
// The other way; any other operator stays as it is.
Op plain(Op op);

// Also "nansum"; "user_" with the hash of a source, even of one that has not been defined; and
// "map_" with the hash of a map that has.
std::optional<Op> op_named(std::string_view name);

struct OperatorSource {
  std::string file;  // only for messages
  std::string text;
};

// The same text is the same operator, whatever its line ends. It lasts as long as the process.
Op define_operator(const OperatorSource& source);
// For define_map(), which has checked it.
Op enter_map(const Map& map, const std::string& text);
// Of a user's operator, or the text of a map.
std::optional<OperatorSource> source_of(Op op);

// False for a user's operator that says so.
bool is_commutative(Op op);

// The users' operators that it is, or that it has among its results.
std::vector<Op> custom_ops_in(Op op);
// Whether its cubins hold OperatorTraits.
bool has_traits(Op op);

// All that a file must keep for its kernels to be made again, as far as this process knows.
std::vector<db::Operator> sources_to_store(Op op);

}  // namespace redux::core
