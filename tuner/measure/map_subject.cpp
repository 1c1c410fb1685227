#include "tuner/measure/map_subject.hpp"

namespace redux::tuner {
namespace {

using std::uint64_t;

Shape shortened(Shape shape) {
  constexpr uint64_t longest = MapReference::longest_run;
  if (shape.length <= longest) return shape;
  if (shape.is_ragged()) shape.outer = divide_up(shape.outer, divide_up(shape.length, longest));
  shape.piece = std::min(shape.piece, longest);
  shape.length = longest - longest % std::max<uint64_t>(shape.piece, 1);
  return shape;
}

}  // namespace

std::vector<Recipe> MapSubject::recipes(Phase phase) const {
  std::vector<Recipe> all = tuner::recipes(problem_, phase);
  for (Recipe& recipe : all) recipe = {shortened(recipe.shape), recipe.offset, recipe.seed};
  return all;
}

void MapSubject::fill(const MapLayout& layout, uint64_t copies) {
  session_.reserve(copies * layout.bytes() + 256);
  for (std::size_t k = 0; k < map_.operands.size(); ++k) {
    const auto [start, bytes] = layout.stretch_of(k);
    if (bytes == 0) continue;
    session_.use_pattern(layout.pattern_of(k), map_.operands[k].dtype);
    for (uint64_t copy = 0; copy < copies; ++copy)
      session_.produce(bytes - 16, copy * layout.bytes() + start);
  }
}

Check MapSubject::check_of(const Shape& shape, const MapLayout& layout, const char* memory) {
  Check check{{.problem = problem_.at(shape), .bindings = layout.bindings(memory)}};
  Reduction& reduction = check.reduction;
  check.results = session_.place(reduction, map_.moving_operands());
  reduction.placement = layout.with_strides(reduction.placement);
  const uint64_t each = in_whole_lines(Results::bytes_for({.op = REDUX_OP_STATS, .shape = shape}));
  char* outputs = session_.results(each * map_.results.size());
  for (std::size_t j = 0; j < map_.results.size(); ++j) {
    const Results& results =
        check.results.emplace_back(outputs + j * each, reduction.problem, last_windows_[j]);
    reduction.results.push_back(results.outputs());
  }
  reduction.operands[0] = to_pointer(reduction.bindings.front().bits);
  reduction.outputs = reduction.results.front();
  return check;
}

Check MapSubject::lay_out(const Recipe& recipe) {
  const MapLayout layout(map_, recipe);
  fill(layout, 1);
  last_windows_ = reference_.windows(recipe);
  return check_of(recipe.shape, layout, session_.input());
}

uint64_t MapSubject::call_bytes() const {
  return std::max<uint64_t>(MapLayout(map_, {problem_.shape}).bytes(), 256);
}

std::vector<Reduction> MapSubject::lay_out_timed(uint64_t calls) {
  const MapLayout layout(map_, {problem_.shape});
  fill(layout, calls);
  std::vector<Reduction> timed(calls);
  for (uint64_t call = 0; call < calls; ++call) {
    timed[call] =
        check_of(problem_.shape, layout, session_.input() + call * layout.bytes()).reduction;
  }
  return timed;
}

}  // namespace redux::tuner
