// Compiles kernels through a cache on disk, which any number of threads and processes may share.
// A cache that is missing, read-only or damaged costs time and nothing else.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/model/config.hpp"

namespace redux::core {

// `name` is the cache's key. With the templates' hash, it must determine the source and the
// headers.
std::vector<std::uint8_t> compile_cached(
    const std::string& name, const std::string& source, int arch,
    std::span<const EmbeddedFile> headers = embedded_templates());

// The same for a source that holds the problem's operator. An error in the user's own is thrown as
// REDUX_ERROR_INVALID_ARGUMENT.
std::vector<std::uint8_t> compile_for(const Problem& problem, const std::string& name,
                                      const std::string& source, int arch);

db::Cubin compile_kernel(const Problem& problem, const Config& config, int arch);

bool is_cached(const std::string& name, int arch);

// For those who compile in order to fill the cache. Throws std::system_error if it cannot be
// written.
void ensure_cached(const db::Cubin& cubin);

// Whether it was made from this release's templates.
bool is_fresh(const db::Cubin& cubin);

}  // namespace redux::core
