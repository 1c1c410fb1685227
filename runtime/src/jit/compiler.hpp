// Compiles kernels through a cache on disk, which any number of threads and processes may share.
// A cache that is missing, read-only or damaged costs time and nothing else.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/strategies/config.hpp"

namespace redux::core {

// The key is the source, the headers, NVRTC's version and options, and the architecture. `name`
// tells people what the entry is.
std::vector<std::uint8_t> compile_cached(
    const std::string& name, const std::string& source, int arch,
    std::span<const EmbeddedFile> headers = embedded_templates());

// The same for a source that holds the problem's operator. A SourceError in the user's own has the
// status REDUX_ERROR_INVALID_ARGUMENT.
std::vector<std::uint8_t> compile_for(const Problem& problem, const std::string& name,
                                      const std::string& source, int arch);

// It is filed under `arch`, even if NVRTC knows only an earlier one whose cubins run there.
db::Cubin compile_kernel(const Problem& problem, const Config& config, int arch);

bool is_cached(const std::string& name, const std::string& source, int arch);

// For those who compile in order to fill the cache. Throws std::system_error if it cannot be
// written.
void ensure_cached(const Problem& problem, const Config& config, const db::Cubin& cubin);

// What a cubin keeps of its origin: templates_hash(), and then the hash of its own source.
std::string source_hash(const Problem& problem, const Config& config);

// Whether compiling the kernel now would start from the same text and options.
bool is_fresh(const db::Cubin& cubin, const Problem& problem, const Config& config);

}  // namespace redux::core
