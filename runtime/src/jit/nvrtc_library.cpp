#include "runtime/src/jit/nvrtc_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <map>
#include <mutex>
#include <sstream>
#include <tuple>

#include "runtime/src/cuda/driver.hpp"
#include "runtime/src/problem/arch.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/problem/error.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::core {
namespace {

using std::filesystem::path;

// Python opens those of NVIDIA's wheels, which are on no path.
void add_open_folders(std::vector<path>& folders) {
  const auto add = [](dl_phdr_info* library, std::size_t, void* list) {
    if (const path file = library->dlpi_name; file.filename().string().starts_with("libnvrtc.so"))
      static_cast<std::vector<path>*>(list)->push_back(file.parent_path());
    return 0;
  };
  dl_iterate_phdr(add, &folders);
}

// NVIDIA's installer puts them side by side, as /usr/local/cuda-12.8.
void add_toolkit_folders(std::vector<path>& folders) {
  std::vector<path> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/usr/local", ignored)) {
    const path& root = entry.path();
    if (root.filename().string().starts_with("cuda")) found.push_back(root / "lib64");
  }
  std::ranges::sort(found);
  folders.insert(folders.end(), found.begin(), found.end());
}

// In order of preference, where several serve equally well.
std::vector<path> candidate_files(int driver_major) {
  if (const auto file = environment("REDUX_NVRTC")) return {*file};
  std::vector<path> folders = {""};  // the loader's own search, which finds only one of a name
  add_open_folders(folders);
  std::istringstream loader_path(environment("LD_LIBRARY_PATH").value_or(""));
  for (std::string folder; std::getline(loader_path, folder, ':');) folders.emplace_back(folder);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) folders.push_back(path(*root) / "lib64");
  }
  folders.emplace_back(REDUX_TOOLKIT_LIBRARY_DIR);
  add_toolkit_folders(folders);

  std::vector<path> files;
  for (const int major : driver_major >= 13 ? std::array{13, 12} : std::array{12, 13}) {
    for (const path& folder : folders)
      files.push_back(folder / fmt::format("libnvrtc.so.{}", major));
  }
  return files;
}

// NVRTC looks for this library by bare name, which fails outside the loader's path unless it is
// already open.
bool open_builtins(const Nvrtc& api) {
  const auto name = "libnvrtc-builtins.so." + version_text(api.version);
  return dlopen(path(api.file).replace_filename(name).c_str(), RTLD_NOW | RTLD_LOCAL) ||
         dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::vector<int> served_archs(const Nvrtc& api) {
  int count = 0;
  api.GetNumSupportedArchs(&count);
  std::vector<int> archs(count);
  api.GetSupportedArchs(archs.data());
  constexpr int oldest = 70;  // the first with the memory model that the templates use
  std::erase_if(archs, [](int arch) { return arch < oldest; });
  std::ranges::sort(archs);
  return archs;
}

// Empty unless the file is NVRTC 12 or later.
std::optional<Nvrtc> open_nvrtc(const path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return std::nullopt;
  Nvrtc api{};
#define REDUX_FIND(function)                                                                  \
  api.function = reinterpret_cast<decltype(api.function)>(dlsym(library, "nvrtc" #function)); \
  if (!api.function) return std::nullopt;
  REDUX_NVRTC_FUNCTIONS(REDUX_FIND)
#undef REDUX_FIND
  int major = 0;
  int minor = 0;
  api.Version(&major, &minor);
  if (major < 12) return std::nullopt;
  Dl_info where{};
  dladdr(reinterpret_cast<void*>(api.Version), &where);
  api.file = where.dli_fname;
  api.version = 1000 * major + 10 * minor;
  api.has_builtins = open_builtins(api);
  api.archs = served_archs(api);
  return api;
}

// The gravest first. One that is too new for this driver still makes tables for other machines.
std::tuple<bool, bool, bool, int> shortcomings(const Nvrtc& api, int arch, int driver_major) {
  const std::optional<int> target = api.target_for(arch);
  return {!target, !api.has_builtins, major_of(api.version) > driver_major,
          arch - target.value_or(0)};
}

Nvrtc choose_nvrtc(int arch) {
  const int driver_major = major_of(installed_driver_version().value_or(INT_MAX));
  const auto rank = [&](const Nvrtc& api) { return shortcomings(api, arch, driver_major); };
  std::optional<Nvrtc> best;
  for (const path& file : candidate_files(driver_major)) {
    std::optional<Nvrtc> api = open_nvrtc(file);
    if (api && (!best || rank(*api) < rank(*best))) best = std::move(api);
    if (best && rank(*best) == std::tuple(false, false, false, 0)) break;
  }
  if (best) return *best;
  if (const auto file = environment("REDUX_NVRTC")) {
    fail(REDUX_ERROR_NO_KERNEL,
         "NVRTC was not found at {}, which REDUX_NVRTC names; name one of version 12 or later",
         *file);
  }
  fail(REDUX_ERROR_NO_KERNEL,
       "NVRTC was not found (libnvrtc.so.13 or .12); install the CUDA toolkit, or name the file in "
       "REDUX_NVRTC");
}

}  // namespace

std::optional<int> Nvrtc::target_for(int arch) const {
  const auto found =
      std::find_if(archs.rbegin(), archs.rend(), [&](int own) { return runs_on(own, arch); });
  return found == archs.rend() ? std::nullopt : std::optional(*found);
}

const Nvrtc& nvrtc_for(int arch) {
  static std::mutex mutex;
  static auto& chosen = *new std::map<int, Nvrtc>;
  const std::lock_guard lock(mutex);
  if (!chosen.contains(arch)) chosen.emplace(arch, choose_nvrtc(arch));
  return chosen.at(arch);
}

}  // namespace redux::core
