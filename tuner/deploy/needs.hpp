// Which kernels a table must hold, so that its problems never need a compiler.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "runtime/src/model/catalog.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct Need {
  Problem problem;
  Config config;
};

// By the kernel's name and architecture.
using Needs = std::map<std::pair<std::string, int>, Need>;

// All that lookup can choose for the families, at any size, in any mode and input state, and under
// capture: on the table's GPU models, with or without the shipped tables. On their architectures
// and on `archs`, also the built-in rule, which is the last resort.
Needs needs_of(const db::Table& table, const std::set<Problem>& families,
               const std::set<int>& archs);

// A cubin for each need: a stored one, unless NVRTC can make one that is fresher or that older
// drivers load.
std::vector<db::Cubin> cubins_for(const Needs& needs, const Catalog& stored);

}  // namespace redux::tuner
