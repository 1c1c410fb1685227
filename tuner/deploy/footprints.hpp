// Finds the registers, shared memory and occupancy of the kernel that lookup chose.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/select/lookup.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

class Footprints {
 public:
  Footprints(const Device& device, const Catalog& catalog, bool may_compile);

  // From the winner's trial, else from a GPU of this model. Empty if neither is at hand.
  std::optional<db::Resources> of(const Problem& problem, const Choice& choice);

 private:
  std::optional<db::Resources> recorded(const Choice& choice);
  std::optional<db::Resources> loaded(const Problem& problem, const Config& config) const;

  const Device& device_;
  const Catalog& catalog_;
  bool may_compile_;
  std::map<std::string, std::vector<db::Winner>> winners_;  // of each file
};

}  // namespace redux::tuner
