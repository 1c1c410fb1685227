// Which kernels a table must hold, so that its problems never need a compiler.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "runtime/src/select/catalog.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct RequiredKernel {
  Problem problem;
  Config config;
};

// By the kernel's name and architecture.
using RequiredKernels = std::map<std::pair<std::string, int>, RequiredKernel>;

// A family, and an architecture.
using Coverage = std::set<std::pair<Problem, int>>;

// All that lookup can choose for those problems, at any size, in any kindred mode and input state,
// and under capture, with or without the shipped tables. On an architecture that the table has no
// model of, the shipped models stand in. The built-in rule is always there, as the last resort.
RequiredKernels required_kernels(const db::Table& table, const Coverage& coverage);

// What a file has kernels for, but no winners: what an export with --arch added, and what a run
// left untuned.
Coverage untuned_coverage(const db::Table& table);

// A cubin for each need: a stored one, unless NVRTC can make one that is fresher or that older
// drivers load.
std::vector<db::Cubin> cubins_for(const RequiredKernels& needs, const Catalog& stored);

// Those for all that the table has winners or kernels for, of any release. `file` is for errors.
std::vector<db::Cubin> refreshed_cubins(const std::string& file, const db::Table& table);

}  // namespace redux::tuner
