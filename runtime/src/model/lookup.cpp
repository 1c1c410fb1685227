#include "runtime/src/model/lookup.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "runtime/src/model/rule.hpp"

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
    return *this == Difference{} ? REDUX_MATCH_NEAREST_SIZE : REDUX_MATCH_LIKE_PROBLEM;
  }
};

bool is_like(const Problem& tuned, const Problem& wanted) {
  return (tuned.input == wanted.input || tuned.input == REDUX_COLD) &&
         info(tuned.dtype).bytes == info(wanted.dtype).bytes &&
         tuned.partial_bytes() == wanted.partial_bytes() &&
         info(tuned.op).inputs == info(wanted.op).inputs;
}

double ratio(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(std::max(a, b)) / static_cast<double>(std::min(a, b));
}

// A winner is right at any size, but far from its own it is slower than the rule.
bool is_in_reach(const Entry& entry, const Problem& wanted) {
  if (!info(entry.config.strategy).is_multi_block && wanted.size > entry.size) {
    // One block waits out each further round of loads in full.
    const std::uint64_t round =
        std::uint64_t(entry.config.block_size) * entry.config.batch_elements(wanted.dtype);
    return (wanted.size - 1) / round == (entry.size - 1) / round;
  }
  // Below and above these sizes, nothing more changes.
  const auto effective_bytes = [&](std::uint64_t size) {
    return std::clamp<std::uint64_t>(wanted.at_size(size).bytes(), 4 << 10, 256 << 20);
  };
  constexpr double reach = 32;
  return ratio(effective_bytes(entry.size), effective_bytes(wanted.size)) <= reach;
}

// The nearest usable entry on each side of the wanted size; null where there is none.
std::array<const Entry*, 2> neighbours(const Series& series, const Problem& wanted) {
  const auto& entries = series.entries;
  const auto above = std::ranges::lower_bound(entries, wanted.size, {}, &Entry::size);
  const auto usable = [&](const Entry& entry) {
    const bool is_same = series.problem == wanted.at_size(0);  // so the catalog has checked it
    return is_in_reach(entry, wanted) && (is_same || !objection(entry.config, wanted));
  };
  return {above != entries.end() && usable(*above) ? &*above : nullptr,
          above != entries.begin() && usable(*(above - 1)) ? &*(above - 1) : nullptr};
}

Config lend(const Series& series, const Entry& entry, const Problem& wanted) {
  Config config = entry.config;
  // The end of a freshly written input is still in L2.
  if (wanted.input == REDUX_PRODUCED && series.problem.input != REDUX_PRODUCED) {
    config.sweep = Direction::backward;
  }
  return config;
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
  for (auto& [difference, series] : ranked)
    tiers_.push_back({difference.match(), std::move(series)});
}

Choice Lookup::choose(std::uint64_t size, const IsBarred& is_barred) const {
  const Problem wanted = problem_.at_size(std::max<std::uint64_t>(size, 1));
  const auto distance = [&](const Entry* entry) {
    return entry ? ratio(entry->size, wanted.size) : HUGE_VAL;
  };
  for (const Tier& tier : tiers_) {
    Choice best{{}, tier.match};
    for (const Series* series : tier.series) {
      for (const Entry* entry : neighbours(*series, wanted)) {
        if (distance(entry) >= distance(best.entry)) continue;
        const Config config = lend(*series, *entry, wanted);
        if (!is_barred || !is_barred(config)) best = {config, tier.match, series, entry};
      }
    }
    if (!best.entry) continue;
    if (best.match == REDUX_MATCH_NEAREST_SIZE && best.entry->size == size) {
      best.match = REDUX_MATCH_EXACT;
    }
    return best;
  }
  return {built_in_rule(wanted, device_), REDUX_MATCH_BUILT_IN_RULE};
}

std::set<std::uint64_t> Lookup::tuned_sizes() const {
  std::set<std::uint64_t> sizes;
  for (const Tier& tier : tiers_) {
    for (const Series* series : tier.series) {
      for (const Entry& entry : series->entries) sizes.insert(entry.size);
    }
  }
  return sizes;
}

std::string reason(const Choice& choice) {
  if (!choice.entry) return "nothing near this problem was tuned, so the built-in rule chose";
  const std::string tuned = describe(choice.series->problem.at_size(choice.entry->size));
  switch (choice.match) {
    case REDUX_MATCH_EXACT:
      return choice.entry->pinned ? "this config is pinned for this problem on this GPU model"
                                  : "this problem was tuned on this GPU model";
    case REDUX_MATCH_NEAREST_SIZE: return fmt::format("the nearest tuned size is {}", tuned);
    case REDUX_MATCH_LIKE_PROBLEM: return fmt::format("borrowed from a like problem, {}", tuned);
    default:
      return fmt::format("borrowed from {} on the {}, which has the same architecture", tuned,
                         choice.series->device.name);
  }
}

}  // namespace redux::core
