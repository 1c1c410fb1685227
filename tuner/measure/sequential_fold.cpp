#include "tuner/measure/sequential_fold.hpp"

#include <bit>
#include <cmath>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"

namespace redux::tuner {
namespace {

// One thread would take a minute over a large input, so that is folded in shares.
constexpr std::uint64_t most_for_one_thread = 1 << 17;
constexpr unsigned many_shares = kernel::max_blocks / 2;  // each has a flag too, in the partials

std::array<std::string, 2> sequential_names(const Problem& problem) {
  const std::string prefix = fmt::format("redux_sequential_{}_", info(problem.dtype).name);
  return {prefix + "fold", prefix + "combine"};
}

Answer as_answer(const Expected& expected) {
  return {encode(expected.words[0].dtype, expected.words[0].value),
          encode(REDUX_DTYPE_I64, expected.words[1].value)};
}

}  // namespace

std::vector<std::uint8_t> compile_sequential(const Problem& problem, int arch) {
  const auto [fold, combine] = sequential_names(problem);
  const std::string source = opening_of(problem) +
                             operator_source(problem.in_mode(REDUX_MODE_REPEATABLE)) +
                             embedded_helper("sequential.cuh") +
                             fmt::format(R"(
using redux::tuner::SequentialArguments;
extern "C" __global__ void {}(SequentialArguments a) {{ redux::tuner::fold_share<Op>(a); }}
extern "C" __global__ void {}(SequentialArguments a) {{ redux::tuner::combine_shares<Op>(a); }}
)",
                                         fold, combine);
  return compile_for(problem, "sequential", source, arch);
}

SequentialFold::SequentialFold(GpuSession& session, const Problem& problem)
    : session_(session),
      problem_(problem),
      kernels_(load_kernels(compile_sequential(problem, session.gpu().model.arch),
                            sequential_names(problem))) {
  check_laws();
}

const Expected& SequentialFold::expected(const Dataset& dataset, const Run& run) {
  const std::pair key(dataset.recipe(), run);
  if (!known_.contains(key)) known_[key] = expected(input_of(dataset, run));
  return known_.at(key);
}

Expected SequentialFold::expected(const SequentialInput& input) {
  if (problem_.mode == REDUX_MODE_INVARIANT)
    return fold(input, input.size <= 64 ? 1 : many_shares, Grouping::pairwise);
  return fold(input, input.size <= most_for_one_thread ? 1 : many_shares, Grouping::from_left);
}

SequentialInput SequentialFold::input_of(const Dataset& dataset, const Run& run) const {
  const char* elements = static_cast<const char*>(session_.operands(dataset)[0]);
  return {elements + run.start * info(problem_.dtype).bytes, run.length, run.stride, run.piece};
}

// With more shares than elements, some are the identity.
void SequentialFold::check_laws() {
  for (unsigned seed = 1; seed <= 24; ++seed) {
    Recipe recipe{.shape = seed, .seed = seed};
    if (seed % 4 < 2) recipe.marker = seed / 3;  // without one, there are ties
    const Dataset dataset(problem_, recipe);
    session_.lay_out(dataset);
    const SequentialInput all = input_of(dataset, {0, seed});
    const unsigned shares = 3 + seed % 4;
    const Expected usual = fold(all, shares, Grouping::from_left);
    const auto require = [&](const Expected& other, std::string_view law, std::string_view how) {
      const auto fault = usual.fault_in(as_answer(other));
      if (!fault) return;
      refuse(
          "{}: the operator is not {}: over {} elements of {}, {} {}. Its result would depend on "
          "the GPU's order",
          source_of(problem_.op).value().file, law, seed, info(problem_.dtype).name, how, *fault);
    };
    require(fold(all, shares, Grouping::from_right), "associative",
            "combine(a, combine(b, c)) in place of combine(combine(a, b), c)");
    if (problem_.mode != REDUX_MODE_INVARIANT) {
      require(fold(all, shares, Grouping::swapped),
              "commutative (so give it `static constexpr bool is_commutative = false;`)",
              "combine(b, a) in place of combine(a, b)");
    }
    require(fold(all, 1, Grouping::from_left), "consistent (check fold and identity)",
            "folding them all in place of combining the folds of their parts");
  }
}

Expected SequentialFold::fold(const SequentialInput& input, unsigned shares, Grouping grouping) {
  const Answer words = session_.run([&](void* answer, void* scratch) {
    const SequentialArguments arguments{input, shares, grouping, scratch,
                                        static_cast<SequentialAnswer*>(answer)};
    constexpr unsigned block_size = 32;
    launch_kernel(kernels_[0], {(shares + block_size - 1) / block_size, block_size}, &arguments,
                  session_.stream());
    launch_kernel(kernels_[1], {1, 1}, &arguments, session_.stream());
  });
  const Dtype dtype = words[2] != 0 ? REDUX_DTYPE_F64 : REDUX_DTYPE_I64;
  const Number value = decode(dtype, words[0]);
  // We cannot know how the operator rounds, and the sequential order is the one that rounds worst.
  const Number steps = Number(input.size) / shares + shares;
  const Number slack =
      dtype == REDUX_DTYPE_I64 || grouping == Grouping::pairwise ? 0 : 1e-3L + steps * 0x1p-24L;
  return {dtype,
          {{dtype, value, slack * std::fmax(std::fabs(value), 0.01L)},
           {REDUX_DTYPE_I64, decode(REDUX_DTYPE_I64, words[1])}}};
}

}  // namespace redux::tuner
