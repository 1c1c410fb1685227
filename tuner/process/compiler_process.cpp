#include "tuner/process/compiler_process.hpp"

#include <malloc.h>

#include <nlohmann/json.hpp>
#include <system_error>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"

namespace redux::tuner {

void CompilerProcess::fill_cache(const Problem& problem, const Config& config, int arch) {
  const std::string name = kernel_name(problem, config);
  const std::string source = kernel_source(problem, config);
  if (has_failed_ || is_cached(name, source, arch)) return;
  try {
    if (!child_) child_.emplace(std::vector<std::string>{compiler_command});
    child_->channel().send({name, source, arch});
    has_failed_ = !child_->channel().receive() || !is_cached(name, source, arch);
  } catch (const std::system_error&) {
    has_failed_ = true;
  }
}

int run_compiler() {
  // Otherwise each compile faults its memory in afresh.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const Channel channel = channel_to_parent();
  try {
    while (const auto request = channel.receive()) {
      compile_cached(request->at(0), request->at(1), request->at(2));
      channel.send("done");
    }
    return 0;
  } catch (const Error&) {
    return 1;
  }
}

}  // namespace redux::tuner
