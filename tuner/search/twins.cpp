#include "tuner/search/twins.hpp"

#include <algorithm>

#include "tuner/search/space.hpp"
#include "tuner/search/verdict.hpp"

namespace redux::tuner {

std::vector<Config> with_each_twin(const Config& winner, const Problem& problem, const Gpu& gpu) {
  if (!info(winner.strategy).keeps_state) return {};
  std::vector choices = {with_plain_twin(winner)};
  const auto launch_of = [&](const Config& config) {
    return settle(stateless(config), problem, gpu);
  };
  const auto consider = [&](int Config::*member, int value) {
    Config choice = choices.front();
    choice.*member = value;
    if (!objection(choice, problem) &&
        std::ranges::count(choices, launch_of(choice), launch_of) == 0)
      choices.push_back(choice);
  };
  // A second pass reads all the blocks' partials after the last has ended, so fewer may be better.
  for (const int threads : {gpu.threads_per_sm / 2, gpu.threads_per_sm})
    consider(&Config::twin_blocks_per_sm, std::max(threads / winner.block_size, 1));
  consider(&Config::twin_prefetch_tiles, winner.prefetch_tiles == 0 ? 1 : 0);
  return choices;
}

Config with_best_twin(const Config& so_far, const std::vector<Config>& choices,
                      const Trials& trials) {
  Trials timed;
  for (const Config& choice : choices) {
    const auto found = trials.find(stateless(choice));
    if (found != trials.end() && is_ok(found->second) && found->second.final)
      timed[choice] = found->second;
  }
  return pick_winner(timed, so_far).value_or(so_far);
}

}  // namespace redux::tuner
