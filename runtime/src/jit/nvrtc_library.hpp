// Finds the installed NVRTC that best serves an architecture, and opens it. It needs no GPU.
#pragma once

#include <nvrtc.h>

#include <optional>
#include <string>
#include <vector>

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

namespace redux::core {

struct Nvrtc {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name
#define REDUX_MEMBER(function) decltype(&nvrtc##function) function;
  REDUX_NVRTC_FUNCTIONS(REDUX_MEMBER)
#undef REDUX_MEMBER
  std::string file;
  int version;  // 13000 for 13.0
  bool has_builtins;
  std::vector<int> archs;  // rising

  // The latest of its architectures whose cubins run on `arch`.
  std::optional<int> target_for(int arch) const;
};

// Always the same for an architecture, and it may have no target for that. Throws
// REDUX_ERROR_NO_KERNEL where there is no NVRTC at all.
const Nvrtc& nvrtc_for(int arch);

}  // namespace redux::core
