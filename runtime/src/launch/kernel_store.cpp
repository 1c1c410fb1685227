#include "runtime/src/launch/kernel_store.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"

namespace redux::core {
namespace {

// Kernels are never unloaded, so libraries that come and go must share them.
class LoadedKernels {
 public:
  static LoadedKernels& instance() {
    static auto& kernels = *new LoadedKernels;
    return kernels;
  }

  Kernel load(const Problem& problem, const Config& config, const db::Cubin& cubin,
              const Gpu& gpu) {
    const std::lock_guard lock(mutex_);
    const Key key{cubin.kernel, cubin.templates, gpu.ordinal};
    if (!kernels_.contains(key)) kernels_.emplace(key, load_kernel(problem, config, cubin.image));
    return kernels_.at(key);
  }

  std::optional<Kernel> find_fresh(const std::string& name, const Gpu& gpu) {
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find({name, templates_hash(), gpu.ordinal});
    if (found == kernels_.end()) return std::nullopt;
    return found->second;
  }

 private:
  using Key = std::tuple<std::string, std::string, int>;
  std::mutex mutex_;
  std::map<Key, Kernel> kernels_;
};

bool is_launchable(const db::Cubin& cubin, const Gpu& gpu) {
  return cubin.arch == gpu.model.arch && cubin.abi == kernel::abi_version &&
         cubin.cuda_major <= driver().version / 1000;
}

}  // namespace

Kernel obtain_kernel(const Problem& problem, const Config& config, const Catalog& catalog,
                     const Gpu& gpu) {
  LoadedKernels& loaded = LoadedKernels::instance();
  const std::string name = kernel_name(problem, config);
  const auto load_stored = [&](bool fresh) -> std::optional<Kernel> {
    for (const db::Cubin& cubin : catalog.cubins(name)) {
      if (!is_launchable(cubin, gpu) || (cubin.templates == templates_hash()) != fresh) continue;
      try {
        return loaded.load(problem, config, cubin, gpu);
      } catch (const Error& error) {
        log(fmt::format("skipping the stored {}: {}", name, error.what()));
      }
    }
    return std::nullopt;
  };

  if (const auto kernel = loaded.find_fresh(name, gpu)) return *kernel;
  if (const auto kernel = load_stored(/*fresh=*/true)) return *kernel;
  try {
    const db::Cubin cubin = compile_kernel(problem, config, gpu.model.arch);
    check_driver_loads(cubin.cuda_major);
    return loaded.load(problem, config, cubin, gpu);
  } catch (const Error& error) {
    if (const auto kernel = load_stored(/*fresh=*/false)) return *kernel;
    throw Error(error.status(),
                fmt::format("no kernel for {}: {}", describe(problem), error.what()),
                error.cuda_error());
  }
}

}  // namespace redux::core
