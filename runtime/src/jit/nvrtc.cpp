#include "runtime/src/jit/nvrtc.hpp"

#include <fmt/ranges.h>

#include <csignal>
#include <mutex>
#include <set>

#include "runtime/src/jit/nvrtc_library.hpp"
#include "runtime/src/problem/cuda_version.hpp"

#define REDUX_NVRTC(function, ...) require_success(api_.function(__VA_ARGS__), "nvrtc" #function)

namespace redux::core {
namespace {

const char* const empty_kernel = "extern \"C\" __global__ void redux_empty() {}";

[[noreturn]] void fail_nvrtc(const Nvrtc& api, nvrtcResult result, const std::string& cause) {
  if (result == NVRTC_ERROR_OUT_OF_MEMORY) {
    fail(REDUX_ERROR_OUT_OF_MEMORY, "NVRTC ran out of host memory; free some, or raise the limit");
  }
  fail(REDUX_ERROR_NO_KERNEL,
       "NVRTC {} at {} does not work ({}); install it again, or name another in REDUX_NVRTC",
       version_text(api.version), api.file, cause);
}

// A library's first compile swaps these handlers, and puts them back without their flags.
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
  Program(const Nvrtc& api, const std::string& source, std::span<const EmbeddedFile> headers)
      : api_(api), may_fuse_(!source.starts_with(unfused)) {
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
  ~Program() { api_.DestroyProgram(&handle_); }

  nvrtcResult compile(int target) {
    const std::string arch = fmt::format("-arch=sm_{}", target);
    std::vector<const char*> options = {arch.c_str()};
    if (!may_fuse_) options.push_back("-fmad=false");
    for (const auto& [text, since] : nvrtc_options) {
      if (api_.version >= since) options.push_back(text.data());
    }
    return api_.CompileProgram(handle_, int(options.size()), options.data());
  }

  std::vector<std::uint8_t> cubin() {
    std::size_t size = 0;
    REDUX_NVRTC(GetCUBINSize, handle_, &size);
    std::vector<std::uint8_t> image(size);
    REDUX_NVRTC(GetCUBIN, handle_, reinterpret_cast<char*>(image.data()));
    return image;
  }

  std::string compiler_log() {
    std::size_t size = 0;
    REDUX_NVRTC(GetProgramLogSize, handle_, &size);
    std::string text(size, '\0');
    REDUX_NVRTC(GetProgramLog, handle_, text.data());
    return text.substr(0, text.find_last_not_of(std::string_view("\n\0", 2)) + 1);
  }

 private:
  void require_success(nvrtcResult result, std::string_view call) const {
    if (result == NVRTC_SUCCESS) return;
    fail_nvrtc(api_, result, fmt::format("{} failed: {}", call, api_.GetErrorString(result)));
  }

  const Nvrtc& api_;
  bool may_fuse_;
  nvrtcProgram handle_ = nullptr;
};

// Short of memory, NVRTC reports an error of compilation: in one of two wordings, or with none.
bool tells_of_no_memory(const std::string& log) {
  const auto has = [&](const char* words) { return log.find(words) != std::string::npos; };
  return has("error: out of memory") || has(": Memory allocation failure") ||
         !(has("error") || has("fatal"));
}

std::vector<std::uint8_t> compile_with(const Nvrtc& api, const std::string& source, int target,
                                       std::span<const EmbeddedFile> headers) {
  Program program(api, source, headers);
  const nvrtcResult result = program.compile(target);
  if (result == NVRTC_SUCCESS) return program.cubin();
  const std::string log = program.compiler_log();
  if (result == NVRTC_ERROR_COMPILATION) {
    if (tells_of_no_memory(log)) fail_nvrtc(api, NVRTC_ERROR_OUT_OF_MEMORY, log);
    if (Program(api, empty_kernel, {}).compile(target) == NVRTC_SUCCESS) {
      throw SourceError(REDUX_ERROR_NO_KERNEL,
                        fmt::format("NVRTC could not compile for sm_{}: {}", target, log));
    }
  }
  fail_nvrtc(api, result, log.empty() ? api.GetErrorString(result) : log.substr(0, log.find('\n')));
}

}  // namespace

int nvrtc_version(int arch) { return nvrtc_for(arch).version; }

std::optional<std::string> arch_objection(int arch) {
  const Nvrtc& api = nvrtc_for(arch);
  if (api.target_for(arch)) return std::nullopt;
  return fmt::format(
      "NVRTC {} cannot compile for sm_{}; it serves sm_{}. Install one that can, or name it in "
      "REDUX_NVRTC",
      version_text(api.version), arch, fmt::join(api.archs, ", sm_"));
}

void check_nvrtc(int arch) { compile_source(empty_kernel, arch, {}); }

std::vector<std::uint8_t> compile_source(const std::string& source, int arch,
                                         std::span<const EmbeddedFile> headers) {
  if (const auto objection = arch_objection(arch)) throw Error(REDUX_ERROR_NO_KERNEL, *objection);
  const Nvrtc& api = nvrtc_for(arch);
  const int target = api.target_for(arch).value();
  static std::mutex first_compile;
  static auto& have_compiled = *new std::set<const Nvrtc*>;
  if (const std::lock_guard lock(first_compile); !have_compiled.contains(&api)) {
    const SignalKeeper keeper;
    auto image = compile_with(api, source, target, headers);
    have_compiled.insert(&api);
    return image;
  }
  return compile_with(api, source, target, headers);
}

}  // namespace redux::core
