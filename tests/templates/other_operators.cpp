// The other operators, each on the dtypes that take different paths through it.
#include "templates/ops/bitwise.cuh"
#include "templates/ops/count.cuh"
#include "templates/ops/logsumexp.cuh"
#include "templates/ops/mean.cuh"
#include "templates/ops/norm.cuh"
#include "templates/ops/prod.cuh"
#include "templates/ops/products.cuh"
#include "templates/ops/variance.cuh"
#include "tests/templates/instances.hpp"

namespace redux::test {

std::vector<Emulated> other_operators() {
  return {
      in_turn<Prod, 0, f32, f64>(REDUX_OP_PROD, REDUX_DTYPE_F32),
      in_turn<Prod, 1, f64, f64, true>(REDUX_OP_PROD, REDUX_DTYPE_F64),
      in_turn<Prod, 2, bf16, f64>(REDUX_OP_PROD, REDUX_DTYPE_BF16),
      in_turn<Prod, 3, i8, i64>(REDUX_OP_PROD, REDUX_DTYPE_I8),
      in_turn<All, 4, f16, i64>(REDUX_OP_ALL, REDUX_DTYPE_F16),
      in_turn<All, 5, u8, i64>(REDUX_OP_ALL, REDUX_DTYPE_U8),
      in_turn<Any, 6, f64, i64>(REDUX_OP_ANY, REDUX_DTYPE_F64),
      in_turn<Any, 7, bool, i64>(REDUX_OP_ANY, REDUX_DTYPE_BOOL),
      in_turn<CountNonzero, 8, f32, i64>(REDUX_OP_COUNT_NONZERO, REDUX_DTYPE_F32),
      in_turn<CountNonzero, 9, i16, i64>(REDUX_OP_COUNT_NONZERO, REDUX_DTYPE_I16),
      in_turn<CountNonzero, 10, f8e5m2, i64>(REDUX_OP_COUNT_NONZERO, REDUX_DTYPE_F8E5M2),
      in_turn<BitAnd, 11, i8, i8>(REDUX_OP_BIT_AND, REDUX_DTYPE_I8),
      in_turn<BitAnd, 12, bool, bool>(REDUX_OP_BIT_AND, REDUX_DTYPE_BOOL),
      in_turn<BitOr, 13, u64, u64>(REDUX_OP_BIT_OR, REDUX_DTYPE_U64),
      in_turn<BitXor, 14, i16, i16>(REDUX_OP_BIT_XOR, REDUX_DTYPE_I16),
      in_turn<AbsSum, 0, f32, f32, true>(REDUX_OP_ASUM, REDUX_DTYPE_F32),
      in_turn<AbsSum, 1, i8, i64>(REDUX_OP_ASUM, REDUX_DTYPE_I8),
      in_turn<AbsSum, 2, i64, i64>(REDUX_OP_ASUM, REDUX_DTYPE_I64),
      in_turn<AbsMax, 3, f16, f16, true>(REDUX_OP_ABSMAX, REDUX_DTYPE_F16),
      in_turn<AbsMax, 4, f32, f32>(REDUX_OP_ABSMAX, REDUX_DTYPE_F32),
      in_turn<AbsMax, 5, i16, u16>(REDUX_OP_ABSMAX, REDUX_DTYPE_I16),
      in_turn<SumOfSquares, 6, f32, f32>(REDUX_OP_SUMSQ, REDUX_DTYPE_F32),
      in_turn<SumOfSquares, 7, u8, u64>(REDUX_OP_SUMSQ, REDUX_DTYPE_U8),
      in_turn<Norm, 8, f32, f64>(REDUX_OP_NORM, REDUX_DTYPE_F32),
      in_turn<Norm, 9, f64, f64, true>(REDUX_OP_NORM, REDUX_DTYPE_F64),
      in_turn<Dot, 10, f32, f32>(REDUX_OP_DOT, REDUX_DTYPE_F32),
      in_turn<Dot, 11, f16, f32, true>(REDUX_OP_DOT, REDUX_DTYPE_F16),
      in_turn<Dot, 12, f64, f64>(REDUX_OP_DOT, REDUX_DTYPE_F64),
      in_turn<Dot, 13, i8, i64>(REDUX_OP_DOT, REDUX_DTYPE_I8),
      in_turn<Dot, 14, f8e4m3, f32>(REDUX_OP_DOT, REDUX_DTYPE_F8E4M3),
      in_turn<Dot, 0, i32, i64>(REDUX_OP_DOT, REDUX_DTYPE_I32),
      in_turn<Mean, 1, f32, f64, true>(REDUX_OP_MEAN, REDUX_DTYPE_F32),
      in_turn<Mean, 2, f64, f64>(REDUX_OP_MEAN, REDUX_DTYPE_F64),
      in_turn<Mean, 3, i8, f64>(REDUX_OP_MEAN, REDUX_DTYPE_I8),
      in_turn<Variance, 4, f32, f64>(REDUX_OP_VAR, REDUX_DTYPE_F32),
      in_turn<Variance, 5, f64, f64, true>(REDUX_OP_VAR, REDUX_DTYPE_F64),
      in_turn<Variance, 6, i64, f64>(REDUX_OP_VAR, REDUX_DTYPE_I64),
      in_turn<Deviation, 7, f64, f64>(REDUX_OP_STD, REDUX_DTYPE_F64),
      in_turn<LogSumExp, 8, f32, f32>(REDUX_OP_LOGSUMEXP, REDUX_DTYPE_F32),
      in_turn<LogSumExp, 9, bf16, f32, true>(REDUX_OP_LOGSUMEXP, REDUX_DTYPE_BF16),
      in_turn<LogSumExp, 10, f64, f64>(REDUX_OP_LOGSUMEXP, REDUX_DTYPE_F64),
      in_turn<LogSumExp, 11, i32, f64>(REDUX_OP_LOGSUMEXP, REDUX_DTYPE_I32),
      in_turn<MinMax, 12, f32, f32, true>(REDUX_OP_MINMAX, REDUX_DTYPE_F32),
      in_turn<MinMax, 13, u32, u32>(REDUX_OP_MINMAX, REDUX_DTYPE_U32),
      in_turn<Stats, 14, f32, f64>(REDUX_OP_STATS, REDUX_DTYPE_F32),
      in_turn<Stats, 0, f64, f64>(REDUX_OP_STATS, REDUX_DTYPE_F64),
      in_turn<Stats, 1, f16, f64, true>(REDUX_OP_STATS, REDUX_DTYPE_F16),
      in_turn<Stats, 2, u8, f64>(REDUX_OP_STATS, REDUX_DTYPE_U8),
  };
}

}  // namespace redux::test
