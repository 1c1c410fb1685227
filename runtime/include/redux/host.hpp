// The calls that wait, and give their results on the host. Include redux.hpp.
//
//   float total = redux::host::sum(in, n, stream, options);      the last two are optional
//   float whole = redux::host::sum(device_vector);
//   std::vector<float> each = redux::host::sum(in, redux::rows(height, width));
//   double wide = redux::host::sum<double>(in, n);
#pragma once

#include <memory>
#include <redux/request.hpp>
#include <vector>

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_reduce_to_host")
#undef redux_reduce_to_host

namespace redux {
inline namespace v1_1 {

template <class T>
struct Indexed {
  T value;
  std::int64_t index;
};

template <class T>
struct MinMax {
  T min;
  T max;
};

namespace detail {

template <bool condition, class Then, class Else>
using If = std::conditional_t<condition, Then, Else>;

template <class T>
struct Is {
  using Type = T;
};

// The type that loses nothing of a result. A map's elements are not known until it is called.
template <Op op, class In>
constexpr auto usual_number() {
  constexpr bool is_bitwise = op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
  using T = If<holds_array<const In&>, ElementIn<const In&>, If<is_bitwise, std::int64_t, double>>;
  constexpr bool is_integer = std::is_integral_v<T>;
  constexpr bool is_unsigned = std::is_unsigned_v<T> && !std::is_same_v<T, bool>;
  if constexpr (op == Op::stats) {
    return Is<Stats>{};
  } else if constexpr (op == Op::all || op == Op::any) {
    return Is<bool>{};
  } else if constexpr (op == Op::count_nonzero) {
    return Is<std::int64_t>{};
  } else if constexpr (!is_integer) {
    return Is<If<sizeof(T) == 8, double, float>>{};
  } else if constexpr (op == Op::sum || op == Op::prod || op == Op::asum || op == Op::sumsq ||
                       op == Op::dot) {
    return Is<If<is_unsigned, std::uint64_t, std::int64_t>>{};
  } else if constexpr (op == Op::absmax && std::is_signed_v<T>) {
    return Is<std::make_unsigned_t<T>>{};
  } else {
    return Is<
        If<is_bitwise || op == Op::absmax || op == Op::min || op == Op::max || has_two_outputs(op),
           T, double>>{};
  }
}

template <Op op, class In, class Asked,
          class Number =
              If<std::is_void_v<Asked>, typename decltype(usual_number<op, In>())::Type, Asked>>
using HostResult =
    If<op == Op::minmax, MinMax<Number>, If<has_two_outputs(op), Indexed<Number>, Number>>;

inline void require_one_number(Op op) {
  if (!has_two_outputs(op)) return;
  throw Error(REDUX_ERROR_INVALID_ARGUMENT,
              "argmin, argmax and minmax give two numbers each; on the host, call them by name");
}

// The arrays that the library fills for so many results, and the results in them.
template <class T>
struct Landing {
  explicit Landing(std::size_t count) : values(new T[count]) {}

  Result result(Op op, std::size_t first) {
    require_one_number(op);
    return {op, values.get() + first};
  }
  T operator[](std::size_t at) const { return values[at]; }

  std::unique_ptr<T[]> values;
};

template <class Pair, class First, class Second>
struct PairLanding {
  explicit PairLanding(std::size_t count) : firsts(count), seconds(count) {}

  Result result(Op op, std::size_t first) {
    return {op, &firsts.values[first], &seconds.values[first]};
  }
  Pair operator[](std::size_t at) const { return {firsts[at], seconds[at]}; }

  Landing<First> firsts;
  Landing<Second> seconds;
};
template <class T>
struct Landing<Indexed<T>> : PairLanding<Indexed<T>, T, std::int64_t> {
  using Landing::PairLanding::PairLanding;
};
template <class T>
struct Landing<MinMax<T>> : PairLanding<MinMax<T>, T, T> {
  using Landing::PairLanding::PairLanding;
};

template <class T>
Result result_in(Op op, T& value) {
  require_one_number(op);
  return {op, &value};
}
template <class T>
Result result_in(Op op, Indexed<T>& both) {
  return {op, &both.value, &both.index};
}
template <class T>
Result result_in(Op op, MinMax<T>& both) {
  return {op, &both.min, &both.max};
}

inline Route to_host(const Options& options) {
  return {redux_reduce_to_host, library_in(options, nullptr)};
}

// All the results of the first operator or expression, then all of the second, and so on.
template <class T>
std::vector<T> fetch_all(const std::vector<Op>& given, const Input& in, const Shape& n,
                         Stream stream, const Options& options) {
  const std::vector<Op> ops = op_of_each_result(given, in);
  if (n.handle()->layout == REDUX_LAYOUT_KEYS)
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "results by key stay on the GPU; use host::reduce_by_key for their count");
  const std::size_t each = with_lists(n, in, options, /*is_map=*/true).results();
  Landing<T> landing(ops.size() * each);
  std::vector<Result> results;
  results.reserve(ops.size());
  for (const Op op : ops) results.push_back(landing.result(op, results.size() * each));
  to_host(options).run(in, n, results, stream, options);
  std::vector<T> all(ops.size() * each);
  for (std::size_t at = 0; at < all.size(); ++at) all[at] = landing[at];
  return all;
}

// One value for a count and one expression, and otherwise a vector.
template <class T, class In, class N>
auto fetch(Op op, const Input& in, const N& n, Stream stream, const Options& options) {
  if constexpr (std::is_same_v<N, Shape> || std::is_same_v<In, Maps>) {
    return fetch_all<T>({op}, in, n, stream, options);
  } else {
    T value{};
    to_host(options).run(in, n, result_in(op, value), stream, options);
    return value;
  }
}

template <class N>
using IfShape = std::enable_if_t<std::is_convertible_v<N, Shape>, int>;
template <class Range>
using IfRange = std::enable_if_t<is_range<const Range>, int>;

}  // namespace detail

namespace host {

// NOLINTBEGIN(bugprone-macro-parentheses): a function's name takes none
#define REDUX_ONE_OUTPUT(name)                                                              \
  template <class As = void, class In, class N, detail::IfShape<N> = 0>                     \
  auto name(const In& in, const N& n, Stream stream = {}, const Options& options = {}) {    \
    return detail::fetch<detail::HostResult<Op::name, In, As>, In>(Op::name, in, n, stream, \
                                                                   options);                \
  }                                                                                         \
  template <class As = void, class Range, detail::IfRange<Range> = 0>                       \
  auto name(const Range& in, Stream stream = {}, const Options& options = {}) {             \
    return host::name<As>(in, in.size(), stream, options);                                  \
  }

#define REDUX_TWO_OUTPUTS REDUX_ONE_OUTPUT

#define REDUX_TWO_INPUTS(name)                                                                     \
  template <class As = void, class A, class B, class N, detail::IfShape<N> = 0>                    \
  auto name(const A& a, const B& b, const N& n, Stream stream = {}, const Options& options = {}) { \
    using In = detail::If<detail::holds_array<const B&>, A, B>;                                    \
    return detail::fetch<detail::HostResult<Op::name, In, As>, In>(Op::name, Input(a, b), n,       \
                                                                   stream, options);               \
  }                                                                                                \
  template <class As = void, class A, class B, detail::IfRange<A> = 0, detail::IfRange<B> = 0>     \
  auto name(const A& a, const B& b, Stream stream = {}, const Options& options = {}) {             \
    return host::name<As>(a, b, std::max<std::uint64_t>(a.size(), b.size()), stream, options);     \
  }

#define REDUX_FUNCTION(in_c, code, name, arrays) REDUX_##arrays(name)
// NOLINTEND(bugprone-macro-parentheses)

REDUX_PRIVATE_OPS(REDUX_FUNCTION)

#undef REDUX_FUNCTION
#undef REDUX_ONE_OUTPUT
#undef REDUX_TWO_OUTPUTS
#undef REDUX_TWO_INPUTS

// By any operator, the user's own too. For one that has an index, `As` may be an Indexed.
template <class As = double, class In, class N, detail::IfShape<N> = 0>
auto reduce(Op op, const In& in, const N& n, Stream stream = {}, const Options& options = {}) {
  return detail::fetch<As, In>(op, in, n, stream, options);
}

// By several operators, from one read. The vector has all the results of the first, and so on.
template <class As = double>
std::vector<As> reduce(const std::vector<Op>& ops, const Input& in, const Shape& n,
                       Stream stream = {}, const Options& options = {}) {
  return detail::fetch_all<As>(ops, in, n, stream, options);
}

}  // namespace host

}  // namespace v1_1
}  // namespace redux

#pragma pop_macro("redux_reduce_to_host")
