// Turns a problem and a config into the source of a kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

// Spells out all that is compiled in, so it is also the key of the kernel's cubin:
// "redux_sum_f32_f32_mailbox_b256_e16_u4_v16_plain_shuffle_block".
std::string kernel_name(const Problem& problem, const Config& config);

// The kernel's name, then those of its second pass and its cutter, if it has them.
std::vector<std::string> entry_points(const Problem& problem, const Config& config);

// The family that a kernel of this name serves, if this release knows it.
std::optional<Problem> family_of_kernel(std::string_view name);

// What a source must start with for the problem's mode.
std::string opening_of(const Problem& problem);

// Defines the type `Op`.
std::string operator_source(const Problem& problem);

std::string kernel_source(const Problem& problem, const Config& config);

// Changes whenever the templates, or the source that is made from them, change.
const std::string& templates_hash();

}  // namespace redux::core
