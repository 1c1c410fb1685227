#include "tests/templates/emulated.hpp"

#include <gtest/gtest.h>

#include "runtime/src/model/geometry.hpp"
#include "templates/finish/atomic.cuh"
#include "templates/finish/mailbox.cuh"
#include "templates/finish/single.cuh"
#include "templates/ops/arg_extreme.cuh"
#include "templates/ops/extreme.cuh"
#include "templates/ops/sum.cuh"

namespace redux::test {
namespace {

using namespace kernel;
using core::Strategy;

// Three shapes that between them try every compile-time tunable.
template <class T, int shape, Strategy strategy, bool has_native_atomic>
struct Tuning {
  static constexpr int block_size = shape == 1 ? 96 : 64;
  static constexpr int unroll = shape + 1;
  static constexpr int vector_bytes = shape == 2 ? greater<int>(4, sizeof(T)) : 16;
  static constexpr int elements_per_thread =
      (shape == 2 ? 2 : 1) * unroll * vector_bytes / sizeof(T);
  static constexpr auto load_hint = LoadHint::plain;
  static constexpr auto block_stage = shape == 1 ? BlockStage::tree : BlockStage::shuffle;
  static constexpr auto atomic_scope =
      shape == 2 && strategy == Strategy::atomic && has_native_atomic ? AtomicScope::warp
                                                                      : AtomicScope::block;
};

template <class Op, class Tuning>
Emulated::Pass first_pass(auto strategy) {
  if constexpr (strategy == Strategy::single) return Single<Op, Tuning>::run;
  if constexpr (strategy == Strategy::multipass) return Multipass<Op, Tuning>::run;
  if constexpr (strategy == Strategy::atomic) return Atomic<Op, Tuning>::run;
  if constexpr (strategy == Strategy::ticket) return Ticket<Op, Tuning>::run;
  if constexpr (strategy == Strategy::mailbox) return Mailbox<Op, Tuning>::run;
}

class Instances {
 public:
  Instances() {
    add_ops<0, f32, f32>(REDUX_F32);
    add_ops<1, f64, f64>(REDUX_F64);
    add_ops<2, f16, f32>(REDUX_F16);
    add_ops<3, bf16, f32>(REDUX_BF16);
    add_ops<4, i8, i64>(REDUX_I8);
    add_ops<5, i16, i64>(REDUX_I16);
    add_ops<6, i32, i64>(REDUX_I32);
    add_ops<7, i64, i64>(REDUX_I64);
    add_ops<8, u8, u64>(REDUX_U8);
    add_ops<9, u16, u64>(REDUX_U16);
    add_ops<10, u32, u64>(REDUX_U32);
    add_ops<11, u64, u64>(REDUX_U64);
    add_ops<12, bool, i64>(REDUX_BOOL);
    add<Sum<f32, f64>, Strategy::mailbox, 0>(REDUX_SUM, REDUX_F32, REDUX_F64);
    add_strategies<Sum<f32, f32>, 1>(REDUX_SUM, REDUX_F32);
    add_strategies<Sum<f32, f32>, 2>(REDUX_SUM, REDUX_F32);
    add_strategies<ArgMax<i64, i64>, 0>(REDUX_ARGMAX, REDUX_I64);
  }

  std::vector<Emulated> all;

 private:
  template <int turn, class T, class Total>
  void add_ops(core::Dtype dtype) {
    add<Sum<T, Total>, Strategy(turn % 5), turn % 3>(REDUX_SUM, dtype);
    add<Min<T, T>, Strategy((turn + 1) % 5), (turn + 1) % 3>(REDUX_MIN, dtype);
    add<Max<T, T>, Strategy((turn + 2) % 5), (turn + 2) % 3>(REDUX_MAX, dtype);
    add<ArgMin<T, T>, Strategy((turn + 3) % 5), turn % 3>(REDUX_ARGMIN, dtype);
    add<ArgMax<T, T>, Strategy((turn + 4) % 5), (turn + 1) % 3>(REDUX_ARGMAX, dtype);
  }

  template <class Op, int shape>
  void add_strategies(core::Op op, core::Dtype dtype) {
    add<Op, Strategy::single, shape>(op, dtype);
    add<Op, Strategy::multipass, shape>(op, dtype);
    add<Op, Strategy::atomic, shape>(op, dtype);
    add<Op, Strategy::ticket, shape>(op, dtype);
    add<Op, Strategy::mailbox, shape>(op, dtype);
  }

  template <class Op, Strategy strategy, int shape>
  void add(core::Op op, core::Dtype dtype, core::Dtype accumulator = REDUX_AUTO) {
    using T = Tuning<typename Op::Element, shape, strategy, Atomic<Op, void>::is_native>;
    Emulated made{core::resolve({op, dtype, accumulator}),
                  {strategy, T::block_size, T::elements_per_thread, T::unroll, T::vector_bytes,
                   T::load_hint, T::block_stage, T::atomic_scope},
                  first_pass<Op, T>(std::integral_constant<Strategy, strategy>{}),
                  nullptr};
    if constexpr (strategy == Strategy::multipass) made.second_pass = Multipass<Op, T>::second_pass;
    all.push_back(made);
  }
};

}  // namespace

const std::vector<Emulated>& emulated_kernels() {
  static const Instances instances;
  return instances.all;
}

tuner::Answer Emulator::run(const Emulated& kernel, const std::vector<std::uint8_t>& bytes,
                            unsigned offset, core::Dtype value_dtype) {
  // AddressSanitizer guards the end. Before the start is a value that no case survives.
  const std::size_t width = core::info(kernel.problem.dtype).bytes;
  const std::size_t skipped = offset * width;
  std::vector<std::uint8_t> memory(skipped + bytes.size(),
                                   kernel.problem.dtype == REDUX_BOOL ? 1 : 0x7b);
  std::ranges::copy(bytes, memory.data() + skipped);

  const core::Geometry layout = core::geometry(
      kernel.config, kernel.problem.at_size(bytes.size() / width), 2, memory.data() + skipped);
  tuner::Answer answer{0xa5a5a5a5a5a5a5a5, -2};
  const Arguments arguments{layout.sweep,    layout.blocks,    core::info(value_dtype).encoding,
                            Encoding::int64, workspace_.get(), workspace_->partials,
                            &answer.value,   &answer.index,    ++calls_};
  fibers::Launch launch{layout.blocks + (core::info(kernel.config.strategy).has_collector ? 1 : 0),
                        unsigned(kernel.config.block_size), 1 + calls_ % 4, calls_};
  EXPECT_TRUE(fibers::run(launch, [&] { kernel.first_pass(arguments); })) << "the grid never ended";
  launch.blocks = 1;
  if (kernel.second_pass) {
    EXPECT_TRUE(fibers::run(launch, [&] { kernel.second_pass(arguments); }));
  }

  static const std::vector<char> clear(sizeof(State));
  const void* state = &workspace_->state;
  EXPECT_EQ(std::memcmp(state, clear.data(), clear.size()), 0) << "the state is left dirty";
  EXPECT_EQ(workspace_->receipt, calls_);
  return answer;
}

}  // namespace redux::test
