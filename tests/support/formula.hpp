// Evaluates a map's expression on the host, as far as the tests' own expressions need: numbers,
// names, arithmetic, comparisons, ?:, tables and a few functions. All is in long double.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tuner/verify/scalar.hpp"

namespace redux::test {

// The value of a name, or of a table at an index.
using Names = std::function<tuner::Number(std::string_view, std::optional<tuner::Number>)>;

tuner::Number evaluate(const std::string& expression, const Names& names);

}  // namespace redux::test
