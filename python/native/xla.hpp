// The custom call by which a JAX program reaches libredux.
#pragma once

#include <string>

#include "python/native/call.hpp"

namespace redux::python {

// The call's one attribute. `name` and `source` are those of a user's operator, or else empty.
std::string xla_attribute(const Words& words, const std::string& name, const std::string& source);

// An XLA_FFI_Handler.
void* xla_handler();

}  // namespace redux::python
