// The three pieces of source that bring one operator, built in or a user's, into a kernel.
#pragma once

#include <string>

#include "runtime/src/problem/problem.hpp"

namespace redux::core {

// Its header, or the user's text. It must come before the kernels' namespace is opened.
std::string operator_definition(Op op);

// Gives the name `alias` to its type, over the problem's elements.
std::string operator_alias(std::string_view alias, const Problem& problem);

// Checks what the host assumes of that type, or tells the host what only the compiler knows.
std::string operator_facts(std::string_view alias, const Problem& problem);

}  // namespace redux::core
