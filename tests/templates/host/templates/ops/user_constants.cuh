// Stands in for templates/ops/user_constants.cuh, whose names the host has as macros.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

namespace user_constants {}
