// The PTX of a kernel, and the assembler's report on it.
#pragma once

#include <nvrtc.h>

#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "tests/support/samples.hpp"

namespace redux::test {

// The product keeps only the cubin, so this asks NVRTC directly.
struct Listing {
  Listing(const core::Problem& problem, const core::Config& config, int arch) {
    std::vector<const char*> texts;
    std::vector<const char*> paths;
    for (const core::EmbeddedFile& file : core::embedded_templates()) {
      texts.push_back(file.text);
      paths.push_back(file.path);
    }
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, core::kernel_source(problem, config).c_str(), "kernel.cu",
                       int(texts.size()), texts.data(), paths.data());
    const std::string target = "-arch=sm_" + std::to_string(arch);
    std::vector options = {target.c_str(), "--ptxas-options=-v"};
    for (const auto& [text, since] : core::nvrtc_options) {
      if (core::nvrtc_version(arch) >= since) options.push_back(text.data());
    }
    const nvrtcResult result = nvrtcCompileProgram(program, int(options.size()), options.data());
    log = text_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    ptx = text_of(program, nvrtcGetPTXSize, nvrtcGetPTX);
    nvrtcDestroyProgram(&program);
    EXPECT_EQ(result, NVRTC_SUCCESS) << log;
  }

  static std::string text_of(nvrtcProgram program, decltype(&nvrtcGetPTXSize) size_of,
                             decltype(&nvrtcGetPTX) read) {
    std::size_t size = 0;
    size_of(program, &size);
    std::string text(size, '\0');
    read(program, text.data());
    return text;
  }

  int count(const std::string& word) const {
    int found = 0;
    for (std::size_t at = ptx.find(word); at != std::string::npos; at = ptx.find(word, at + 1))
      ++found;
    return found;
  }

  std::string log;
  std::string ptx;
};

}  // namespace redux::test
