// NVRTC, opened on first need. It needs no GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/src/jit/embedded.hpp"

namespace redux::core {

// These throw REDUX_ERROR_NO_KERNEL where NVRTC is missing.

// 13000 for 13.0.
int nvrtc_version();
// Why it cannot compile for the architecture (90 for sm_90), if it cannot.
std::optional<std::string> arch_objection(int arch);

// Compiles `source`, which may include the `headers`, into a cubin. Safe from any thread.
std::vector<std::uint8_t> compile_source(
    const std::string& source, int arch,
    std::span<const EmbeddedFile> headers = embedded_templates());

}  // namespace redux::core
