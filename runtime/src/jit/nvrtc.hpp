// Compiles with NVRTC, and tells an error in the source from a fault of the machine.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/problem/error.hpp"

namespace redux::core {

// A sound NVRTC rejected the source. Any other error in compiling says nothing about the source.
class SourceError : public Error {
 public:
  using Error::Error;
};

struct NvrtcOption {
  std::string_view text;
  int since = 0;  // the first version to take it
};

// All but the architecture.
inline constexpr auto nvrtc_options = std::to_array<NvrtcOption>({
    {"-std=c++20"},
    {"-default-device"},
    {"-modify-stack-limit=false"},
    {"-minimal", 12040},
    {"-no-cache", 12090},  // its cache calls cuInit
});

// Where a source starts with this, the compiler fuses no multiply with an add.
inline constexpr std::string_view unfused = "// -fmad=false\n";

// Each of these takes a GPU's architecture (90 for sm_90), since that picks among the NVRTCs that
// are installed. They throw REDUX_ERROR_NO_KERNEL where there is none.

// 13000 for 13.0.
int nvrtc_version(int arch);
// Why no cubin can be compiled that runs there, if none can.
std::optional<std::string> arch_objection(int arch);
// Throws unless it compiles an empty kernel.
void check_nvrtc(int arch);

// Compiles `source`, which may include the `headers`, into a cubin. Safe from any thread.
std::vector<std::uint8_t> compile_source(
    const std::string& source, int arch,
    std::span<const EmbeddedFile> headers = embedded_templates());

}  // namespace redux::core
