#include "runtime/src/select/lookup.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/select/nearness.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {
namespace {

// The ways in which a tuned series differs from what is wanted, the gravest first.
struct Difference {
  bool device;
  bool input;
  bool code;  // min and max, say, share theirs
  bool op;
  bool dtype;
  bool mode;

  auto operator<=>(const Difference&) const = default;

  Match match() const {
    if (device) return REDUX_MATCH_SAME_ARCHITECTURE;
    return *this == Difference{} ? REDUX_MATCH_NEAREST_SHAPE : REDUX_MATCH_LIKE_PROBLEM;
  }
};

bool is_like(const Problem& tuned, const Problem& wanted) {
  const bool has_map = info(tuned.op).map || info(wanted.op).map;
  return tuned.shape.layout == wanted.shape.layout && (!has_map || tuned.op == wanted.op) &&
         (tuned.input == wanted.input || tuned.input == REDUX_INPUT_COLD) &&
         info(tuned.dtype).bytes == info(wanted.dtype).bytes &&
         tuned.partial_bytes() == wanted.partial_bytes() &&
         info(tuned.op).operands == info(wanted.op).operands;
}

bool serves(const Predictor& predictor, const Problem& problem) {
  return std::ranges::none_of(predictor.steps, [&](const Step& step) {
    return !step.question && objection(step.config, problem);
  });
}

// For a flat series, only the nearest entry on each side can be lent.
std::span<const Entry> contenders(const Series& series, const Shape& wanted) {
  const std::span<const Entry> entries = series.entries;
  if (wanted.layout != Layout::flat) return entries;
  const auto above = std::ranges::lower_bound(entries, wanted, {}, &Entry::shape);
  return {above - (above == entries.begin() ? 0 : 1), above + (above == entries.end() ? 0 : 1)};
}

// The end of a freshly written input is still in L2.
Config for_input_state(Config config, const Series& series, const Problem& wanted) {
  if (wanted.input == REDUX_INPUT_PRODUCED && series.problem.input != REDUX_INPUT_PRODUCED &&
      tunable_named("sweep").applies_to(config)) {
    config.sweep = Direction::backward;
  }
  return config;
}

Config lend(const Series& series, const Entry& entry, const Problem& wanted) {
  Config config = for_input_state(entry.config, series, wanted);
  // A smaller input needs as many blocks, so each takes less.
  if (wanted.shape.layout != Layout::flat && !wanted.shape.is_ragged()) {
    const std::uint64_t busy = std::min<std::uint64_t>(wanted.at(entry.shape).bytes(), 256 << 20);
    for (std::uint64_t bytes = 2 * wanted.bytes(); bytes <= busy && config.batches > 1;
         bytes *= 2) {
      config.batches /= 2;
    }
  }
  return config;
}

// The plain problem from which an untuned map borrows: its first operator, over its first operand.
Problem stand_in_for(const Problem& problem, const Map& map) {
  const Op first = map.results.front().op;
  const bool serves =
      !info(first).is_custom() && info(first).operands == 1 && takes(first, problem.dtype);
  return resolve({serves ? first : REDUX_OP_SUM, problem.dtype, REDUX_DTYPE_AUTO, problem.mode,
                  problem.input, typical_shape(problem.shape.layout, 1, 1)});
}

// With as many bytes in that one operand as the map reads in all.
Shape stand_in_shape(const Problem& problem) {
  const std::uint64_t width = info(problem.dtype).bytes;
  const std::uint64_t times =
      std::max<std::uint64_t>(divide_to_nearest(problem.element_bytes(), width), 1);
  Shape shape = problem.shape;
  const bool has_rows = shape.layout != Layout::flat && !shape.is_across();
  if (has_rows || shape.is_ragged()) shape.outer *= times;
  if (!has_rows || shape.is_ragged()) shape.length *= times;
  return shape;
}

// Of a choice that is not the rule's.
std::string origin(const Choice& choice) {
  if (const std::optional<Predictor>& predictor = choice.series->predictor) {
    const Problem& family = choice.series->problem;
    return fmt::format("the predictor of {} on the {} picks it for {}", describe_family(family),
                       choice.series->device.name, predictor->reasons(family.at(choice.shape)));
  }
  const std::string tuned = describe(choice.series->problem.at(choice.entry->shape));
  switch (choice.match) {
    case REDUX_MATCH_SAME_SHAPE:
      return choice.entry->pinned ? "this config is pinned for this problem on this GPU model"
                                  : "this problem was tuned on this GPU model";
    case REDUX_MATCH_NEAREST_SHAPE: return fmt::format("the nearest tuned shape is {}", tuned);
    case REDUX_MATCH_LIKE_PROBLEM: return fmt::format("borrowed from a like problem, {}", tuned);
    default:
      return fmt::format("borrowed from {} on the {}, which has the same architecture", tuned,
                         choice.series->device.name);
  }
}

}  // namespace

Lookup::Lookup(const Catalog& catalog, const Problem& problem, Device device)
    : problem_(problem), device_(std::move(device)) {
  std::map<Difference, std::vector<const Series*>> ranked;
  for (const Series& series : catalog.series()) {
    const Problem& tuned = series.problem;
    if (series.device.arch != device_.arch || !is_like(tuned, problem)) continue;
    ranked[{.device = series.device != device_,
            .input = tuned.input != problem.input,
            .code = info(tuned.op).header != info(problem.op).header,
            .op = tuned.op != problem.op,
            .dtype = tuned.dtype != problem.dtype || tuned.accumulator != problem.accumulator,
            .mode = tuned.mode != problem.mode}]
        .push_back(&series);
  }
  for (const bool is_sibling : {false, true}) {
    const std::size_t own = tiers_.size();
    ranked.try_emplace({.device = is_sibling});
    for (const auto& [difference, alike] : ranked) {
      if (difference.device != is_sibling) continue;
      tiers_.push_back({difference.match(), alike});
      for (const Series* series : alike) {
        if (!tiers_[own].predicting && series->predictor && serves(*series->predictor, problem))
          tiers_[own].predicting = series;
      }
    }
  }
  if (const Map* map = info(problem.op).map) {
    stand_in_ = std::make_shared<Lookup>(catalog, stand_in_for(problem, *map), device_);
  }
}

std::optional<Choice> Lookup::borrowed(const Problem& wanted, const IsBarred& is_barred) const {
  Choice choice = stand_in_->choose(stand_in_shape(wanted));
  choice.config = fitted_to_map(choice.config, wanted, device_);
  choice.match = std::max(choice.match, REDUX_MATCH_LIKE_PROBLEM);
  const bool fits = choice.series && !objection(choice.config, wanted) &&
                    !(is_barred && is_barred(choice.config));
  return fits ? std::optional(choice) : std::nullopt;
}

std::optional<Choice> Lookup::predicted(const Tier& tier, const Problem& wanted,
                                        const IsBarred& is_barred) {
  const Series* series = tier.predicting;
  if (!series) return std::nullopt;
  const Config config = for_input_state(series->predictor->choose(wanted), *series, wanted);
  if (is_barred && is_barred(config)) return std::nullopt;
  const bool is_sibling = tier.match == REDUX_MATCH_SAME_ARCHITECTURE;
  return Choice{config, is_sibling ? tier.match : REDUX_MATCH_PREDICTED, series, nullptr,
                wanted.shape};
}

Choice Lookup::nearest_in(const Tier& tier, const Problem& wanted,
                          const IsBarred& is_barred) const {
  Choice best{{}, tier.match};
  Distance least{};
  for (const Series* series : tier.series) {
    for (const Entry& entry : contenders(*series, wanted.shape)) {
      const Distance apart = distance(entry.shape, wanted);
      if ((best.entry && apart >= least) || !is_in_reach(entry.shape, entry.config, wanted))
        continue;
      // The catalog has checked it against its own problem.
      if (series->problem != problem_ && objection(entry.config, wanted)) continue;
      const Config config = lend(*series, entry, wanted);
      if (is_barred && is_barred(config)) continue;
      best = {config, tier.match, series, &entry};
      least = apart;
    }
  }
  return best;
}

Choice Lookup::choose(const Shape& shape, const IsBarred& is_barred, bool may_yield) const {
  const Problem wanted = problem_.at(shape == Shape(0) ? Shape(1) : shape);
  for (const Tier& tier : tiers_) {
    Choice best = nearest_in(tier, wanted, is_barred);
    if (!best.entry || (may_yield && yields_to_prediction(best.entry->shape, wanted))) {
      if (const auto choice = predicted(tier, wanted, is_barred)) return *choice;
    }
    if (!best.entry) continue;
    if (may_yield && yields_to_rule(best.entry->shape, best.config, wanted)) break;
    if (best.match == REDUX_MATCH_NEAREST_SHAPE && is_between(best.entry->shape, shape, shape)) {
      best.match = REDUX_MATCH_SAME_SHAPE;
    }
    return best;
  }
  if (const auto choice = stand_in_ ? borrowed(wanted, is_barred) : std::nullopt) return *choice;
  return {built_in_rule(wanted, device_), REDUX_MATCH_BUILT_IN_RULE};
}

std::set<Shape> Lookup::tuned_shapes() const {
  std::set<Shape> shapes;
  for (const Tier& tier : tiers_) {
    for (const Series* series : tier.series) {
      for (const Entry& entry : series->entries) shapes.insert(entry.shape);
    }
  }
  return shapes;
}

std::vector<Config> Lookup::predicted_configs() const {
  const auto tier = std::ranges::find_if(tiers_, &Tier::predicting);
  return tier == tiers_.end() ? std::vector<Config>{} : tier->predicting->predictor->configs();
}

std::string reason(const Choice& choice) {
  const std::string_view cause = choice.is_substitute ? "the first choice has no kernel here"
                                                      : "no winner is near enough to this problem";
  if (!choice.series) return fmt::format("{}, so the built-in rule chose", cause);
  return choice.is_substitute ? fmt::format("{}; {}", cause, origin(choice)) : origin(choice);
}

}  // namespace redux::core
