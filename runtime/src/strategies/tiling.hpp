// How a config deals rows, columns or segments out to blocks.
#pragma once

#include "runtime/src/strategies/geometry.hpp"

namespace redux::core {

// geometry(), for a problem that is not flat.
Geometry tiled_geometry(const Config& config, const Problem& problem, int sm_count,
                        const void* input, const void* second_input, const Placement& placement);

}  // namespace redux::core
