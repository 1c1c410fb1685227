// The memory and the waits that an array of no known framework needs.
#pragma once

#include <nanobind/nanobind.h>

#include "runtime/src/cuda/gpu.hpp"

namespace redux::python {

const core::Gpu& gpu_numbered(int device);

void bind_device(nanobind::module_& module);

}  // namespace redux::python
