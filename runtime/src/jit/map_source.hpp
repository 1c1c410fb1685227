// Turns a map into source, and the compiler's complaints about that into the user's terms.
#pragma once

#include <string>

#include "runtime/src/problem/map.hpp"

namespace redux::core {

// Defines these types:
//   Launch             the kernel's arguments, which start with those of the struct `base`
//   Elements, Mask     the map's Record; its mask, or NoMask
//   Value0, ...        the Expression of each result
//   Op                 the operator over Elements
//   Prepared<S>        the strategy S, which first fetches the scalars and tables
std::string map_source(const Problem& problem, std::string_view base);

// Throws REDUX_ERROR_INVALID_ARGUMENT for the first error in the compiler's log. It returns only if
// that may lie in one of the user's operators.
void refuse_map_for(const Map& map, const std::string& log);

}  // namespace redux::core
