// What `explain` prints.
#pragma once

#include <optional>
#include <vector>

#include "runtime/src/select/lookup.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct Explanation {
  Problem problem;
  Choice choice;
  bool has_stored_code;
  std::optional<std::string> hole;  // why the call would fail, and the command that mends it
  std::optional<db::Resources> resources;
};

void print_explanation(const Device& device, const Explanation& explanation, bool as_json);
void print_explanations(const Device& device, const std::vector<Explanation>& explanations,
                        bool as_json);

}  // namespace redux::tuner
