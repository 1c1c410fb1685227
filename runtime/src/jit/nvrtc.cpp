#include "runtime/src/jit/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <memory>
#include <mutex>

#include "runtime/src/cuda/driver.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/model/cuda_version.hpp"
#include "runtime/src/model/error.hpp"

#define REDUX_NVRTC_FUNCTIONS(X) \
  X(CompileProgram)              \
  X(CreateProgram)               \
  X(DestroyProgram)              \
  X(GetCUBIN)                    \
  X(GetCUBINSize)                \
  X(GetErrorString)              \
  X(GetNumSupportedArchs)        \
  X(GetProgramLog)               \
  X(GetProgramLogSize)           \
  X(GetSupportedArchs)           \
  X(Version)

#define REDUX_NVRTC(function, ...) check(nvrtc().function(__VA_ARGS__), "nvrtc" #function)

namespace redux::core {
namespace {

using std::filesystem::path;

struct Nvrtc {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name
#define REDUX_MEMBER(function) decltype(&nvrtc##function) function;
  REDUX_NVRTC_FUNCTIONS(REDUX_MEMBER)
#undef REDUX_MEMBER
  int version;
};

// The newest NVRTC whose cubins the driver can load comes first.
std::vector<path> candidate_files() {
  if (const auto file = environment("REDUX_NVRTC")) return {*file};
  std::vector<path> folders = {""};  // the loader's own search
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) folders.push_back(path(*root) / "lib64");
  }
  folders.insert(folders.end(), {REDUX_TOOLKIT_LIBRARY_DIR, "/usr/local/cuda/lib64"});

  const bool driver_has_13 = installed_driver_version().value_or(13000) >= 13000;
  std::vector<path> files;
  for (const int major : driver_has_13 ? std::array{13, 12} : std::array{12, 13}) {
    for (const path& folder : folders)
      files.push_back(folder / fmt::format("libnvrtc.so.{}", major));
  }
  return files;
}

// NVRTC looks for this library by bare name, which fails outside the loader's path unless it is
// already open.
void open_builtins(const Nvrtc& api) {
  Dl_info where{};
  if (dladdr(reinterpret_cast<void*>(api.Version), &where) == 0) return;
  const auto name = "libnvrtc-builtins.so." + version_text(api.version);
  dlopen(path(where.dli_fname).replace_filename(name).c_str(), RTLD_NOW | RTLD_LOCAL);
}

Nvrtc bind_functions(void* library, const path& file) {
  Nvrtc api{};
#define REDUX_FIND(function)                                                                  \
  api.function = reinterpret_cast<decltype(api.function)>(dlsym(library, "nvrtc" #function)); \
  if (!api.function) fail(REDUX_ERROR_NO_KERNEL, "{} is not NVRTC 12 or later", file.string());
  REDUX_NVRTC_FUNCTIONS(REDUX_FIND)
#undef REDUX_FIND
  int major = 0;
  int minor = 0;
  api.Version(&major, &minor);
  api.version = 1000 * major + 10 * minor;
  if (major < 12) fail(REDUX_ERROR_NO_KERNEL, "{} is not NVRTC 12 or later", file.string());
  open_builtins(api);
  return api;
}

Nvrtc open_nvrtc() {
  for (const path& file : candidate_files()) {
    if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      return bind_functions(library, file);
    }
  }
  if (const auto file = environment("REDUX_NVRTC")) {
    fail(REDUX_ERROR_NO_KERNEL, "NVRTC was not found at {}, which REDUX_NVRTC names", *file);
  }
  fail(REDUX_ERROR_NO_KERNEL,
       "NVRTC was not found (libnvrtc.so.13 or .12); install the CUDA toolkit, or name the file in "
       "REDUX_NVRTC");
}

const Nvrtc& nvrtc() {
  static const Nvrtc api = open_nvrtc();
  return api;
}

void check(nvrtcResult result, std::string_view call) {
  if (result == NVRTC_SUCCESS) return;
  fail(REDUX_ERROR_NO_KERNEL, "{} failed: {}", call, nvrtc().GetErrorString(result));
}

// The first compile in a process swaps these handlers, and puts them back without their flags.
class SignalKeeper {
 public:
  SignalKeeper() {
    sigaction(SIGINT, nullptr, &interrupt_);
    sigaction(SIGTERM, nullptr, &terminate_);
  }
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;
  ~SignalKeeper() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }

 private:
  struct sigaction interrupt_ {};
  struct sigaction terminate_ {};
};

class Program {
 public:
  Program(const std::string& source, std::span<const EmbeddedFile> headers) {
    std::vector<const char*> texts;
    std::vector<const char*> paths;
    for (const EmbeddedFile& file : headers) {
      texts.push_back(file.text);
      paths.push_back(file.path);
    }
    REDUX_NVRTC(CreateProgram, &handle_, source.c_str(), "kernel.cu", int(texts.size()),
                texts.data(), paths.data());
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { nvrtc().DestroyProgram(&handle_); }

  std::vector<std::uint8_t> compile(int arch) {
    const std::string target = fmt::format("-arch=sm_{}", arch);
    std::vector<const char*> options = {target.c_str(), "-std=c++20", "-default-device",
                                        "-modify-stack-limit=false"};
    if (nvrtc().version >= 12040) options.push_back("-minimal");
    if (nvrtc().version >= 12090) options.push_back("-no-cache");  // its cache calls cuInit
    if (nvrtc().CompileProgram(handle_, int(options.size()), options.data()) != NVRTC_SUCCESS) {
      fail(REDUX_ERROR_NO_KERNEL, "NVRTC could not compile for sm_{}: {}", arch, compiler_log());
    }
    std::size_t size = 0;
    REDUX_NVRTC(GetCUBINSize, handle_, &size);
    std::vector<std::uint8_t> image(size);
    REDUX_NVRTC(GetCUBIN, handle_, reinterpret_cast<char*>(image.data()));
    return image;
  }

 private:
  std::string compiler_log() {
    std::size_t size = 0;
    REDUX_NVRTC(GetProgramLogSize, handle_, &size);
    std::string text(size, '\0');
    REDUX_NVRTC(GetProgramLog, handle_, text.data());
    return text.substr(0, text.find_last_not_of(std::string_view("\n\0", 2)) + 1);
  }

  nvrtcProgram handle_ = nullptr;
};

}  // namespace

int nvrtc_version() { return nvrtc().version; }

std::optional<std::string> arch_objection(int arch) {
  int count = 0;
  REDUX_NVRTC(GetNumSupportedArchs, &count);
  std::vector<int> archs(count);
  REDUX_NVRTC(GetSupportedArchs, archs.data());
  constexpr int oldest = 70;  // the first with the memory model that the templates use
  std::erase_if(archs, [](int served) { return served < oldest; });
  if (std::ranges::count(archs, arch) > 0) return std::nullopt;
  return fmt::format("NVRTC {} cannot compile for sm_{}; it serves sm_{}",
                     version_text(nvrtc_version()), arch, fmt::join(archs, ", sm_"));
}

std::vector<std::uint8_t> compile_source(const std::string& source, int arch,
                                         std::span<const EmbeddedFile> headers) {
  if (const auto objection = arch_objection(arch)) throw Error(REDUX_ERROR_NO_KERNEL, *objection);
  static std::mutex first_compile;
  static bool has_compiled = false;
  if (const std::lock_guard lock(first_compile); !has_compiled) {
    const SignalKeeper keeper;
    auto image = Program(source, headers).compile(arch);
    has_compiled = true;
    return image;
  }
  return Program(source, headers).compile(arch);
}

}  // namespace redux::core
