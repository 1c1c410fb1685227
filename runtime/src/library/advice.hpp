// The commands that errors give as their way out. Each runs when it is pasted into a shell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/src/select/policy.hpp"

namespace redux::core {

[[noreturn]] void fail_demand(Demand demand, const Problem& problem, const Device& device,
                              std::string_view reason);

// For an operator of the user's that is in no file, these two save its source in the compile cache.
std::string command_to_tune(const Problem& problem);
// It needs no GPU, and makes a table that serves the problem at any shape of its layout.
std::string command_to_compile(const Problem& problem, int arch);

// The first table whose kernels would serve the problem, were they of this release's ABI.
std::optional<std::string> table_to_refresh(const Problem& problem, int arch,
                                            const Catalog& catalog);
// A sentence on that table, with the command that refreshes it.
std::string advice_to_refresh(const std::string& table);

}  // namespace redux::core
