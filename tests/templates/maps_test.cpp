// The generated source of maps, run on the host.
#include <cstring>
#include <deque>

#include "runtime/src/problem/view.hpp"
#include "tests/support/map_reference.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"
#include "tests/templates/hosted_outputs.hpp"
#include "tuner/verify/cuts.hpp"
#include "tuner/verify/map_layout.hpp"

namespace redux::test {
namespace {

core::Shape random_shape(core::Layout layout, std::mt19937_64& random) {
  const auto pick = [&](const std::vector<std::uint64_t>& sizes) {
    return sizes[random() % sizes.size()];
  };
  const std::uint64_t length = pick({0, 1, 3, 16, 17, 64, 333, 2500});
  const std::uint64_t runs = length > 100 ? pick({1, 4}) : pick({1, 5, 16, 48});
  core::Shape shape = core::typical_shape(layout, runs, length);
  if (layout == core::Layout::flat) shape.length *= runs;
  if (layout == core::Layout::view_rows)
    shape = core::pieces_shape(pick({1, 2}), pick({1, 3}), runs % 7, length);
  if (shape.is_across() && !shape.is_ragged()) shape.outer = pick({1, 2});
  if (layout == core::Layout::row_segments)
    shape.inner = length > 100 ? pick({1, 8}) : pick({3, 8, 16});
  if (shape.has_keys()) shape.length = std::max(shape.length, runs);
  if (shape.is_ragged()) shape.lengths = core::Lengths(random() % 4);
  return shape;
}

// The tuner's operands for a recipe, with offsets and outputs.
class HostedMap {
 public:
  HostedMap(const core::Map& map, const tuner::Recipe& recipe)
      : map_(map),
        shape_(recipe.shape),
        layout_(map, recipe),
        runs_({}, recipe),
        memory_(layout_.bytes()) {
    for (std::size_t k = 0; k < map.operands.size(); ++k) {
      const auto [start, bytes] = layout_.stretch_of(k);
      const std::vector<std::uint64_t> pattern = layout_.pattern_of(k);
      const std::size_t width = core::info(map.operands[k].dtype).bytes;
      for (std::size_t i = 0; i < bytes / width; ++i)
        std::memcpy(&memory_[start + i * width], &pattern[i % pattern.size()], width);
    }
    const tuner::CutMemory cuts(shape_);
    cuts_.resize(cuts.bytes());
    cuts.fill(
        [&](std::uint64_t skipped, auto piece) { std::ranges::copy(piece, &cuts_[skipped]); });
  }

  // With no outputs.
  core::Reduction reduction(const core::Problem& family) {
    core::Reduction made{
        .problem = family.at(shape_),
        .placement = layout_.with_strides(core::dense_placement(shape_, map_.moving_operands())),
        .bindings = layout_.bindings(memory_.data())};
    if (!cuts_.empty()) tuner::CutMemory(shape_).point(made.placement, cuts_.data());
    tuner::cut_into_list(made);
    made.operands[0] = core::to_pointer(made.bindings.front().bits);
    return made;
  }

  Expected expected(const core::MapResult& result, core::Mode mode, std::uint64_t output) const {
    const tuner::Run run = runs_.run_of(output);
    const auto bindings = layout_.bindings_of_run(memory_.data(), output, run);
    return MapRun{map_, bindings, places_in_pieces(map_, bindings, run.length, layout_.piece())}
        .expected(result, mode);
  }

 private:
  const core::Map& map_;
  core::Shape shape_;
  tuner::MapLayout layout_;
  tuner::Dataset runs_;
  std::vector<char> memory_;
  std::vector<char> cuts_;
};

class HostedMaps : public testing::TestWithParam<Hosted> {};

TEST_P(HostedMaps, GiveTheRightAnswersOnRandomInput) {
  const auto& [problem, config] = GetParam();
  const core::Map& map = *core::info(problem.op).map;
  Emulator emulator;
  std::mt19937_64 random(map.operands.size());
  for (unsigned seed = 0; seed < 30; ++seed) {
    const core::Shape shape = random_shape(problem.shape.layout, random);
    HostedMap given(map, {shape, unsigned(random() % 2 * random() % 4), seed});
    core::Reduction reduction = given.reduction(problem);
    std::deque<HostedOutputs> results;
    for (const core::MapResult& result : map.results) {
      results.emplace_back(given.expected(result, problem.mode, 0), shape.outputs());
      reduction.results.push_back(results.back().outputs());
    }
    reduction.outputs = reduction.results.front();
    const bool is_flat = shape.layout == core::Layout::flat;
    emulator.launch({problem, is_flat ? config : with_random_launch(config, random)}, shape,
                    reduction);

    for (std::size_t j = 0; j < results.size(); ++j) {
      for (std::uint64_t output = 0; output < shape.outputs(); ++output) {
        ASSERT_EQ(
            given.expected(map.results[j], problem.mode, output).fault_in(results[j].at(output)),
            std::nullopt)
            << to_text(map) << " at " << shape_label(shape) << ", result " << j << " of output "
            << output;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, HostedMaps, testing::ValuesIn(map_kernels()));

}  // namespace
}  // namespace redux::test
