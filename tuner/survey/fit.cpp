#include "tuner/survey/fit.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/survey/launches.hpp"
#include "tuner/survey/tree.hpp"

namespace redux::tuner {
namespace {

// A loss is the logarithm of a time over the best one. Beyond this, no difference matters.
constexpr double most_loss = 1;

using Losses = std::map<Config, double>;

Losses losses_of(Losses times, auto counts) {
  std::erase_if(times, [&](const auto& timed) { return !counts(timed.first); });
  double best = HUGE_VAL;
  for (const auto& [config, time] : times) best = std::min(best, time);
  for (auto& [config, time] : times) time = std::min(std::log(time / best), most_loss);
  return times;
}

double mean_loss(const std::vector<Losses>& shapes, const std::set<Config>& portfolio) {
  double sum = 0;
  for (const Losses& kernels : shapes) {
    double least = most_loss;
    for (const auto& [kernel, loss] : kernels) {
      if (portfolio.contains(kernel)) least = std::min(least, loss);
    }
    sum += least;
  }
  return sum / double(shapes.size());
}

Regression regression_of(const std::vector<TimedShape>& shapes, const std::vector<Config>& configs,
                         const Device& device) {
  const std::set known(configs.begin(), configs.end());
  std::vector<Example> examples;
  for (const auto& [problem, times] : shapes) {
    for (const auto& [config, loss] :
         losses_of(times, [&](const Config& timed) { return known.contains(timed); })) {
      examples.push_back({features_of(config, problem, device).value(), loss});
    }
  }
  return Regression(examples);
}

// A call does not tell how its segments' lengths vary, so a config is judged on a blend.
std::vector<std::pair<Lengths, double>> blend_of(const Shape& shape) {
  if (!shape.is_ragged()) return {{Lengths{}, 1}};
  return {{Lengths::uniform, 0.8}, {Lengths::equal, 0.1}, {Lengths::power_law, 0.1}};
}

std::vector<float> expected_losses(const Regression& loss_of, const std::vector<Config>& configs,
                                   Problem problem, const Device& device) {
  std::vector<float> losses(configs.size());
  std::map<Features, double> known;
  for (const auto& [lengths, weight] : blend_of(problem.shape)) {
    problem.shape.lengths = lengths;
    for (std::size_t i = 0; i < configs.size(); ++i) {
      const std::optional<Features> features = features_of(configs[i], problem, device);
      if (features && !known.contains(*features)) known[*features] = loss_of(*features);
      losses[i] += float(weight * (features ? known[*features] : 2 * most_loss));
    }
  }
  return losses;
}

}  // namespace

std::set<Config> pick_portfolio(const std::vector<TimedShape>& shapes, std::size_t most,
                                double least_gain) {
  std::set<Config> kernels;
  std::vector<Losses> losses;
  for (const TimedShape& shape : shapes) {
    Losses& of_kernels = losses.emplace_back();
    for (const auto& [config, loss] :
         losses_of(shape.times_us, [](const Config&) { return true; })) {
      double& least =
          of_kernels.try_emplace(*kernels.insert(kernel_of(config)).first, loss).first->second;
      least = std::min(least, loss);
    }
  }
  const auto with_best_added = [&](const std::set<Config>& portfolio) {
    std::set<Config> best = portfolio;
    for (const Config& kernel : kernels) {
      std::set<Config> tried = portfolio;
      tried.insert(kernel);
      if (mean_loss(losses, tried) < mean_loss(losses, best)) best = tried;
    }
    return best;
  };

  std::set<Config> portfolio;
  while (portfolio.size() < most) {
    std::set<Config> larger = with_best_added(portfolio);
    // An all-rounder that came early may now give way to a specialist.
    for (const Config& kernel : std::set(larger)) {
      larger.erase(kernel);
      larger = with_best_added(larger);
    }
    if (mean_loss(losses, portfolio) - mean_loss(losses, larger) < least_gain) break;
    portfolio = larger;
  }
  return portfolio;
}

Predictor fit_predictor(const std::vector<TimedShape>& shapes, const std::vector<Config>& configs,
                        const std::vector<Problem>& imagined, const Device& device) {
  const Regression loss_of = regression_of(shapes, configs, device);
  std::vector<Case> cases;
  cases.reserve(imagined.size());
  for (const Problem& problem : imagined)
    cases.push_back({traits_of(problem), expected_losses(loss_of, configs, problem, device)});
  return {grow_tree(std::move(cases), configs), {.fitted_shapes = int(shapes.size())}};
}

}  // namespace redux::tuner
