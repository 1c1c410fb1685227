// What the seeds are made from, and what any winner that is accepted must be good for.
#pragma once

#include <vector>

#include "runtime/src/strategies/config.hpp"

namespace redux::fuzz {

// Of every layout and mode.
const std::vector<core::Problem>& sample_problems();
core::Device sample_device();
// A winner for each of those problems, a cubin and an operator. Sorted.
db::Table sample_table();

bool is_same(const db::Table& a, const db::Table& b);

void check_launchable(const core::Config& config, const core::Problem& problem, int sm_count);
// Through an exported table. It must be sorted.
void check_storable(const db::Table& table);

}  // namespace redux::fuzz
