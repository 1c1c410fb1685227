// One call of libredux, with all but its addresses settled.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "python/native/planned.hpp"
#include "runtime/src/api/request.hpp"

namespace redux::python {

// Throws core::Error.
void check(redux_status status);

// From now on, calls look in these tables first. Plans that were made before keep their kernels.
void use_tables(std::span<const redux_table> tables);

// Null stands for the process's default.
std::shared_ptr<redux_library> current_library();

// A call as plain numbers, so that a compiled JAX program can hold it. It starts with a Heading.
// Then come the sizes, each input's strides, the axes to reduce, and the output's strides.
using Words = std::vector<std::int64_t>;

struct Heading {
  double ddof;
  std::int64_t op, skip_nan, mode, dtype;
  std::int64_t value_dtype, second_dtype;    // REDUX_DTYPE_AUTO for an output that is not wanted
  std::int64_t offset_dtype, segment_count;  // REDUX_DTYPE_AUTO and 0 for a call along axes
  std::int64_t rank, axis_count;
};

// The outer, length, inner, outer_stride and length_stride of a redux_shape.
using Extent = std::array<std::uint64_t, 5>;

struct Addresses {
  const void* input;
  const void* other;             // the second input, or the offsets of segments
  std::array<void*, 2> outputs;  // those that are wanted, in order
};

class Call {
 public:
  // Refuses a call that libredux would.
  explicit Call(Words words);

  const Words& words() const { return words_; }
  const core::Problem& problem() const { return request_.problem; }

  // The value's dtype, checked, or the usual one.
  redux_dtype value_dtype() const;

  // The same call, whose view is this plain shape. Unlike a view, it has one layout at every size.
  Call over(const Extent& extent) const;

  // A copy with the kernels loaded for every shape from its own up to that of `most`.
  Call planned(const Call& most, const core::Gpu& gpu) const;
  // A copy that shares the kernels of such a one. Refuses a shape that they do not serve.
  Call within(const Call& planned) const;
  const Planned& plan() const { return *planned_; }

  void run(const Addresses& addresses, redux_stream stream) const;

 private:
  Words words_;
  Heading heading_{};
  core::Request request_;
  std::shared_ptr<const Planned> planned_;
};

}  // namespace redux::python
