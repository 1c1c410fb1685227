// One call of libredux, with all but its addresses settled.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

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
  std::int64_t op, skip_nan, ddof, mode, dtype;
  std::int64_t value_dtype, second_dtype;    // REDUX_DTYPE_AUTO for an output that is not wanted
  std::int64_t offset_dtype, segment_count;  // REDUX_DTYPE_AUTO and 0 for a call along axes
  std::int64_t rank, axis_count;
};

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

  // A copy with its kernels loaded, for the current context's GPU.
  Call planned() const;
  // Of such a copy.
  redux_choice choice() const;
  std::array<redux_dtype, 2> outputs() const;

  void run(const Addresses& addresses, redux_stream stream) const;

 private:
  Words words_;
  Heading heading_{};
  core::Request request_;
  std::shared_ptr<redux_plan> plan_;
};

}  // namespace redux::python
