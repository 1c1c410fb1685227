// `redux-tune compile`: compiles the search space into the cache. It needs no GPU.
#include <deque>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/search/compile_pool.hpp"

namespace redux::tuner {
namespace {

struct Compile {
  std::string what;
  Problem family;
  Config config;
  FutureCubin cubin;
};

// Waits for them all, and returns those that do not compile. A fault of the machine ends it.
Json await_all(std::deque<Compile> compiles) {
  Json failures = Json::array();
  Progress progress(compiles.size(), double(compiles.size()));
  for (; !compiles.empty(); compiles.pop_front()) {
    const auto& [what, family, config, cubin] = compiles.front();
    try {
      ensure_cached(family, config, await(cubin, [&] { progress.tick(); }));
    } catch (const SourceError& error) {
      progress.note(fmt::format("{}: {}", what, error.what()));
      failures.push_back({{"kernel", what}, {"error", error.what()}});
    }
    progress.advance(1, what);
  }
  return failures;
}

}  // namespace

ExitStatus compile_command(const Flags& flags) {
  const Clock::time_point start = Clock::now();
  const std::vector<Problem> families = chosen_families(flags);
  const Space space = chosen_space(flags, families);
  defer_interrupts();
  const std::set<int> archs = chosen_archs(flags);

  CompilePool pool(CompilePool::Where::in_processes);
  std::deque<Compile> compiles;
  for (const int arch : archs) {
    for (const Problem& family : families) {
      for (const Config& config : space.kernels(family.loosest())) {
        compiles.push_back({fmt::format("sm_{} {}", arch, kernel_name(family, config)), family,
                            config, pool.submit(family, config, arch)});
      }
    }
  }
  const std::size_t count = compiles.size();
  const Json failures = await_all(std::move(compiles));

  const Seconds elapsed = Clock::now() - start;
  const std::optional<std::string> cache = compile_cache_path();
  if (flags.json) {
    print_json({{"archs", archs},
                {"kernel_count", count},
                {"failures", failures},
                {"cache", as_json(cache)},
                {"seconds", elapsed.count()}});
  } else {
    fmt::print("Compiled {} of {} kernels in {:.1f} s; the cache is {}\n", count - failures.size(),
               count, elapsed.count(), cache.value_or("off"));
  }
  return failures.empty() ? done : failed;
}

}  // namespace redux::tuner
