// One call of libredux, with all but its addresses settled.
#pragma once

#include <redux/redux.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace redux::python {

// Throws redux::Error.
void check(redux_status status);

// From now on, calls look in these tables first. Plans that were made before keep their kernels.
void use_tables(std::span<const redux_table> tables);

// Plain numbers, so that a compiled JAX program can hold them. `Request` in Python has their order.
struct Request {
  std::uint64_t op, skip_nan, ddof, mode, dtype, accumulator;
  std::uint64_t value_dtype, second_dtype;  // REDUX_DTYPE_AUTO for an output that is not wanted
  std::uint64_t layout, outer, length, inner, outer_stride, length_stride, offset_dtype;
};

struct Addresses {
  const void* input;
  const void* other;             // the second input, or the offsets of segments
  std::array<void*, 2> outputs;  // those that are wanted, in order
};

class Call {
 public:
  explicit Call(const Request& request) : request_(request) {}

  const Request& request() const { return request_; }

  // The value's dtype, checked, or the usual one.
  redux_dtype value_dtype() const;

  // A copy with its kernels loaded, for the current context's GPU.
  Call planned() const;
  // Of such a copy.
  redux_choice choice() const;
  std::array<redux_dtype, 2> outputs() const;

  void run(const Addresses& addresses, redux_stream stream) const;

 private:
  redux_shape shape(const void* offsets = nullptr) const;
  redux_problem problem(const redux_shape& shape) const;

  Request request_;
  std::shared_ptr<redux_plan> plan_;
};

}  // namespace redux::python
