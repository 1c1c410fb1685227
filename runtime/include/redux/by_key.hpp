// Reduces each run of equal neighbouring keys. Include redux.hpp.
//
//   redux::reduce_by_key(redux::Op::sum, keys, values, n, unique_keys, sums, count, stream);
//   std::uint64_t runs = redux::host::reduce_by_key(redux::Op::sum, keys, values, n, unique_keys,
//   sums);
#pragma once

#include <optional>
#include <redux/host.hpp>

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_reduce")
#undef redux_reduce

namespace redux {
inline namespace v1_1 {

// The shape of the runs of `n` keys, for any call. `unique_keys` may be nullptr. It and the results
// have room for `room` runs, which by default is `n`. `count` gets the number of runs, even if that
// is more.
inline Shape by_key(const Input& keys, Count n, Output unique_keys, Output count,
                    std::optional<Count> room = {}) {
  if (keys.is_map() || keys.list() || (unique_keys.data() && unique_keys.dtype() != keys.dtype())) {
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "the keys are one array, and the unique keys one of the same type");
  }
  redux_shape c = *segments(room.value_or(n), n).handle();
  c.layout = REDUX_LAYOUT_KEYS;
  c.keys = keys.data();
  c.offset_dtype = static_cast<redux_dtype>(keys.dtype());
  c.unique_keys = unique_keys.data();
  c.run_count = count.data();
  c.run_count_dtype = static_cast<redux_dtype>(count.dtype());
  Shape shape(c);
  keys.check_room(shape, "the array of keys");
  unique_keys.check_room(shape, "the array of unique keys");
  count.check_room(1, "the count of runs");
  return shape;
}

// All the outputs are in the GPU's memory, and it does not wait.
inline void reduce_by_key(Op op, const Input& keys, const Input& values, Count n,
                          Output unique_keys, Output results, Output count, Stream stream = {},
                          const Options& options = {}) {
  detail::require_one_output(op);
  detail::Route{redux_reduce, detail::library_in(options, nullptr)}.run(
      values, by_key(keys, n, unique_keys, count), detail::Result{op, results}, stream, options);
}

namespace host {

// Waits, and gives the number of runs. The keys and the results are in the GPU's memory. Where they
// are vectors, they need room only for the runs, and it throws if they lack that.
inline std::uint64_t reduce_by_key(Op op, const Input& keys, const Input& values, Count n,
                                   Output unique_keys, Output results, Stream stream = {},
                                   const Options& options = {}) {
  detail::require_one_output(op);
  const std::uint64_t room = std::min({n.value(), unique_keys.room(), results.room()});
  std::uint64_t count = 0;
  detail::to_host(options).run(values, by_key(keys, n, unique_keys, &count, room),
                               detail::Result{op, results}, stream, options);
  detail::require_room(room, count, "the output");
  return count;
}

}  // namespace host

}  // namespace v1_1
}  // namespace redux

#pragma pop_macro("redux_reduce")
