// What `ladder` prints.
#pragma once

#include <string>

#include "runtime/src/select/lookup.hpp"
#include "tuner/report/json.hpp"

namespace redux::tuner {

// Its steps, each with its time, bandwidth and speed-up over step 0. The report draws the same.
Json ladder_steps_json(const Problem& problem, const db::Ladder& ladder);

Json ladder_json(const Problem& problem, const db::Ladder& ladder, const Choice& tuned);
std::string ladder_text(const Problem& problem, const db::Ladder& ladder);

}  // namespace redux::tuner
