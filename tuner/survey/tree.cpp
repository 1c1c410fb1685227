#include "tuner/survey/tree.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <valarray>

namespace redux::tuner {
namespace {

using ActionCosts = std::valarray<double>;

// A question must lower the mean loss by this much, which keeps a tree to some hundred steps.
constexpr double least_gain = 2e-5;

// The next number that has at most three significant bits. Questions are only about those.
std::uint64_t rounded_up(std::uint64_t value) {
  const std::uint64_t unit = std::max<std::uint64_t>(std::bit_floor(value) / 4, 1);
  return divide_up(value, unit) * unit;
}

void add(ActionCosts& totals, const Case& one) {
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += one.losses[i];
}

std::optional<Question> best_question(std::span<const Case> cases, const ActionCosts& all,
                                      double cost) {
  double least = all.min() - cost;
  std::optional<Question> best;
  for (const auto& trait : traits) {
    std::map<std::uint64_t, ActionCosts> bins;
    for (const Case& one : cases)
      add(bins.try_emplace(rounded_up(one.traits[std::size_t(trait.id)]), all.size()).first->second,
          one);
    ActionCosts below(all.size());
    for (const auto& [most, bin] : bins) {
      below += bin;
      if (const double loss = below.min() + (all - below).min(); loss < least) {
        least = loss;
        best = {trait.id, most};
      }
    }
  }
  return best;
}

void grow(std::vector<Step>& steps, std::span<Case> cases, const std::vector<Config>& configs,
          double cost) {
  ActionCosts all(configs.size());
  for (const Case& one : cases) add(all, one);
  const std::optional<Question> question = best_question(cases, all, cost);
  if (!question)
    return steps.push_back(
        {.config = configs[std::min_element(begin(all), end(all)) - begin(all)]});
  const auto middle = std::stable_partition(
      cases.begin(), cases.end(), [&](const Case& one) { return question->holds(one.traits); });
  const std::size_t own = steps.size();
  steps.push_back({question});
  grow(steps, {cases.begin(), middle}, configs, cost);
  steps[own].if_not = steps.size();
  grow(steps, {middle, cases.end()}, configs, cost);
}

}  // namespace

std::vector<Step> grow_tree(std::vector<Case> cases, const std::vector<Config>& configs) {
  std::vector<Step> steps;
  grow(steps, cases, configs, least_gain * double(cases.size()));
  return steps;
}

}  // namespace redux::tuner
