// The end of every strategy: one thread narrows the total and stores it.
#pragma once

#include "templates/abi.cuh"
#include "templates/convert.cuh"

namespace redux::kernel {

template <class Number>
inline void store_number(void* to, Encoding encoding, Number number) {
  if (encoding == Encoding::f32) *static_cast<f32*>(to) = f32(number);
  if (encoding == Encoding::f64) *static_cast<f64*>(to) = f64(number);
  if constexpr (is_float<Number>) {
    if (encoding == Encoding::f16) *static_cast<f16*>(to) = f32_to_f16(to_f32_sticky(number));
    if (encoding == Encoding::bf16) *static_cast<bf16*>(to) = f32_to_bf16(to_f32_sticky(number));
  } else {
    if (encoding == Encoding::int8) *static_cast<u8*>(to) = u8(number);
    if (encoding == Encoding::int16) *static_cast<u16*>(to) = u16(number);
    if (encoding == Encoding::int32) *static_cast<u32*>(to) = u32(number);
    if (encoding == Encoding::int64) *static_cast<u64*>(to) = u64(number);
  }
}

// Reads the arguments that store_result() needs, so that it will find them in the constant cache.
// The assembler drops a read that has no effect, so they feed a test that no real call passes.
inline void touch_outputs(const Arguments& arguments) {
  trap_if(both(arguments.receipt == 1, arguments.value == arguments.index));
}

// Call it only once every use of the workspace has been issued.
template <class Op>
inline void store_result(const Arguments& arguments, typename Op::Accumulator total) {
  if (arguments.value) store_number(arguments.value, arguments.value_encoding, Op::result(total));
  if constexpr (requires { Op::index(total); }) {
    if (arguments.index && arguments.index_encoding == Encoding::int32) {
      *static_cast<i32*>(arguments.index) = i32(Op::index(total));
    } else if (arguments.index) {
      *static_cast<i64*>(arguments.index) = Op::index(total);
    }
  }
  // No fence, which would delay every call: the host also checks that the state is clear.
  if (arguments.receipt) arguments.workspace->receipt = arguments.receipt;
}

}  // namespace redux::kernel
