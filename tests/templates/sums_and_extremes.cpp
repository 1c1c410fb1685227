// sum, min, max, argmin and argmax of every dtype, and a few under every strategy.
#include "templates/ops/arg_extreme.cuh"
#include "templates/ops/extreme.cuh"
#include "templates/ops/sum.cuh"
#include "tests/templates/instances.hpp"

namespace redux::test {
namespace {

template <int turn, class T, class Total, bool skips_nan = false>
void add_five(std::vector<Emulated>& all, core::Dtype dtype) {
  all.insert(all.end(), {in_turn<Sum, turn, T, Total, skips_nan>(REDUX_OP_SUM, dtype),
                         in_turn<Min, turn + 1, T, T, skips_nan>(REDUX_OP_MIN, dtype),
                         in_turn<Max, turn + 2, T, T, skips_nan>(REDUX_OP_MAX, dtype),
                         in_turn<ArgMin, turn + 3, T, T, skips_nan>(REDUX_OP_ARGMIN, dtype),
                         in_turn<ArgMax, turn + 4, T, T, skips_nan>(REDUX_OP_ARGMAX, dtype)});
}

template <class Op, int shape>
void add_strategies(std::vector<Emulated>& all, core::Op op, core::Dtype dtype) {
  const core::Problem problem{op, dtype, REDUX_DTYPE_AUTO};
  all.insert(all.end(), {instance<Op, Strategy::single, shape>(problem),
                         instance<Op, Strategy::multipass, shape>(problem),
                         instance<Op, Strategy::atomic, shape>(problem),
                         instance<Op, Strategy::ticket, shape>(problem),
                         instance<Op, Strategy::mailbox, shape>(problem)});
}

}  // namespace

std::vector<Emulated> sums_and_extremes() {
  std::vector<Emulated> all;
  add_five<0, f32, f32>(all, REDUX_DTYPE_F32);
  add_five<1, f64, f64>(all, REDUX_DTYPE_F64);
  add_five<2, f16, f32>(all, REDUX_DTYPE_F16);
  add_five<3, bf16, f32>(all, REDUX_DTYPE_BF16);
  add_five<4, i8, i64>(all, REDUX_DTYPE_I8);
  add_five<5, i16, i64>(all, REDUX_DTYPE_I16);
  add_five<6, i32, i64>(all, REDUX_DTYPE_I32);
  add_five<7, i64, i64>(all, REDUX_DTYPE_I64);
  add_five<8, u8, u64>(all, REDUX_DTYPE_U8);
  add_five<9, u16, u64>(all, REDUX_DTYPE_U16);
  add_five<10, u32, u64>(all, REDUX_DTYPE_U32);
  add_five<11, u64, u64>(all, REDUX_DTYPE_U64);
  add_five<12, bool, i64>(all, REDUX_DTYPE_BOOL);
  add_five<13, f8e4m3, f32, true>(all, REDUX_DTYPE_F8E4M3);
  add_five<14, f64, f64, true>(all, REDUX_DTYPE_F64);
  all.push_back(instance<Sum<f32, f64, false>, Strategy::mailbox, 0>(
      {REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_DTYPE_F64}));
  add_strategies<Sum<f32, f32, false>, 1>(all, REDUX_OP_SUM, REDUX_DTYPE_F32);
  add_strategies<Sum<f32, f32, false>, 2>(all, REDUX_OP_SUM, REDUX_DTYPE_F32);
  add_strategies<ArgMax<i64, i64, false>, 0>(all, REDUX_OP_ARGMAX, REDUX_DTYPE_I64);
  return all;
}

}  // namespace redux::test
