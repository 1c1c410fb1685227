#include "runtime/src/select/repertoire.hpp"

namespace redux::core {
namespace {

// A winner, like a band of the rule, is chosen for one unbroken run of sizes. So where two sizes
// get the same choice, the sizes between can hide only a winner that was tuned between them.
void add_choices_between(const Lookup& lookup, std::uint64_t low, std::uint64_t high,
                         std::set<Config>& configs) {
  const Choice first = lookup.choose(low);
  const Choice last = lookup.choose(high);
  configs.insert({first.config, last.config});
  if (high - low <= 1 || (first.entry == last.entry && first.config == last.config)) return;
  const std::uint64_t middle = low + (high - low) / 2;
  add_choices_between(lookup, low, middle, configs);
  add_choices_between(lookup, middle, high, configs);
}

std::set<Config> flat_choices(const Lookup& lookup) {
  std::set<Shape> marks = lookup.tuned_shapes();
  for (std::uint64_t size = 1; size <= max_size; size *= 2) marks.insert(size);

  std::set<Config> configs;
  for (auto low = marks.begin(), high = std::next(low); high != marks.end(); low = high++) {
    add_choices_between(lookup, low->length, high->length, configs);
  }
  return configs;
}

// A sample, which has every kernel of the rule. Lookup passes over any winner that it misses.
std::set<Config> tiled_choices(const Lookup& lookup, Layout layout) {
  std::set<Shape> marks = lookup.tuned_shapes();
  for (std::uint64_t length = 1; length <= 1 << 24; length *= 2) {
    for (const std::uint64_t count : {1, 2, 4, 64, 4096, 1 << 20}) {
      Shape shape = typical_shape(layout, count, length);
      marks.insert(shape);
      shape.is_spaced = info(layout).has_loops();
      marks.insert(shape);
    }
  }
  std::set<Config> configs;
  for (const Shape& shape : marks) configs.insert(lookup.choose(shape).config);
  return configs;
}

}  // namespace

std::vector<Config> repertoire(const Lookup& lookup, Layout layout) {
  std::vector<Config> configs = lookup.predicted_configs();
  std::ranges::copy(layout == Layout::flat ? flat_choices(lookup) : tiled_choices(lookup, layout),
                    std::back_inserter(configs));
  return configs;
}

}  // namespace redux::core
