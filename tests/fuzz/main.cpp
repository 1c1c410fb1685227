// libFuzzer's way into the reader that REDUX_READER names.
#include <cstdint>

#include "runtime/src/system/files.hpp"
#include "tests/fuzz/reader.hpp"

namespace {
const redux::fuzz::Reader& reader = redux::fuzz::REDUX_READER;
}

// Puts the seeds in the corpus, if that is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int count = 0;
  for (const std::string& seed : reader.seeds()) {
    redux::core::replace_file(corpus / ("seed-" + std::to_string(++count)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  reader.check({reinterpret_cast<const char*>(data), size});
  return 0;
}
