// A stand-in for any version of NVRTC. Its cubins serve only the scripted driver, and say what made
// them. It reads its version from the file `version` beside it, and wants its builtins there too.
//
// FAKE_CUDA may hold these, which apply to sources that contain the value:
//   rejects     the source has an error
//   starves     it runs out of memory, and calls that an error of compilation, as NVRTC does
//   breaks      it has an internal error
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "templates/core/arguments.cuh"
#include "tests/fake_cuda/script.hpp"

#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier): nvrtc.h names it
  std::string source;
  std::string log;
  std::string cubin;
};

namespace {

using redux::test::fake::applies;

std::filesystem::path beside_this(const std::string& name) {
  Dl_info where{};
  dladdr(reinterpret_cast<void*>(&beside_this), &where);
  return std::filesystem::path(where.dli_fname).replace_filename(name);
}

std::string version() {
  std::string text;
  std::ifstream(beside_this("version")) >> text;
  return text;
}

std::vector<int> archs() {
  std::vector<int> all = {75, 80, 86, 87, 89, 90};
  if (version() < "13.0") all.insert(all.begin(), {60, 70, 72});
  if (version() >= "12.8") all.insert(all.end(), {100, 120});
  if (version() >= "12.9") all.insert(all.end(), {103, 121});
  return all;
}

nvrtcResult give(auto* to, const auto& values) {
  std::ranges::copy(values, to);
  return NVRTC_SUCCESS;
}

nvrtcResult give_size(auto* to, const auto& values) {
  *to = static_cast<int>(values.size());
  return NVRTC_SUCCESS;
}

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = std::stoi(version());
  *minor = std::stoi(version().substr(3));
  return NVRTC_SUCCESS;
}

const char* nvrtcGetErrorString(nvrtcResult) { return "NVRTC_ERROR_SCRIPTED"; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return give_size(count, archs()); }
nvrtcResult nvrtcGetSupportedArchs(int* list) { return give(list, archs()); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram of, size_t* size) { return give_size(size, of->cubin); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram of, char* cubin) { return give(cubin, of->cubin); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram of, size_t* size) {
  return give_size(size, of->log);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram of, char* log) { return give(log, of->log); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int,
                               const char* const*, const char* const*) {
  *program = new _nvrtcProgram{source, "", ""};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int, const char* const* options) {
  const std::string builtins = "libnvrtc-builtins.so." + version();
  if (!exists(beside_this(builtins))) {
    program->log = "nvrtc: error: failed to open " + builtins + ".\n  Make sure that it is there.";
    return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
  }
  if (applies("breaks", program->source)) return NVRTC_ERROR_INTERNAL_ERROR;
  if (applies("rejects", program->source)) program->log = "kernel.cu(1): error: scripted";
  if (applies("starves", program->source))
    program->log = "ptxas fatal   : Memory allocation failure";
  if (!program->log.empty()) return NVRTC_ERROR_COMPILATION;
  program->cubin = "\177ELF " + version() + " " + options[0];
  if (program->source.find("OperatorTraits") != std::string::npos) {
    const redux::kernel::OperatorTraits of_a_float{.result_bytes = 4, .is_float = true};
    program->cubin.append(reinterpret_cast<const char*>(&of_a_float), sizeof of_a_float);
  }
  return NVRTC_SUCCESS;
}
