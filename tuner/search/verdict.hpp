// Picks the winner among timed finalists. A new winner changes users' float bits, so noise alone
// must never make one.
#pragma once

#include <optional>

#include "tuner/trial.hpp"

namespace redux::tuner {

// Every trial has a final time. `stored` stays the winner unless it is absent or clearly beaten.
std::optional<Config> pick_winner(const Trials& finalists, const std::optional<Config>& stored);

}  // namespace redux::tuner
