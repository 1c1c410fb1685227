// `write-hosted FILE...`, a step of the build: shares the generated source of the hosted kernels
// among the files. One whose text stays the same is left alone, and so is not compiled again.
#include <map>

#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/templates/hosted.hpp"

namespace redux::test {
namespace {

// All the templates come first, so that a source's own includes do nothing inside its namespace.
std::string preamble() {
  std::string text = "#include \"tests/templates/host/cuda_words.hpp\"\n";
  for (const core::EmbeddedFile& file : core::embedded_templates()) {
    text += fmt::format("#include \"{}\"\n", file.path);
  }
  return text;
}

std::string in_its_namespace(const std::string& name, const Hosted& kernel) {
  std::string entries;
  for (const std::string& entry : core::entry_points(kernel.problem, kernel.config)) {
    entries += fmt::format("REDUX_HOST({})\n", entry);
  }
  return fmt::format(
      "// NOLINTBEGIN\nnamespace of_{} {{\nnamespace user {{ using namespace ::user; }}\n{}{}}}\n"
      "// NOLINTEND\n",
      name, core::kernel_source(kernel.problem, kernel.config), entries);
}

}  // namespace
}  // namespace redux::test

int main(int argc, char** argv) try {
  using namespace redux;
  std::map<std::string, test::Hosted> kernels;
  for (const test::Hosted& kernel : test::hosted_kernels()) {
    kernels.emplace(core::kernel_name(kernel.problem, kernel.config), kernel);
  }
  std::vector<std::string> texts(argc - 1, test::preamble());
  std::size_t done = 0;
  for (const auto& [name, kernel] : kernels) {
    texts.at(done++ * texts.size() / kernels.size()) += test::in_its_namespace(name, kernel);
  }
  for (int i = 1; i < argc; ++i) {
    if (core::read_file(argv[i]) != texts[i - 1]) core::replace_file(argv[i], texts[i - 1]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "write-hosted: %s\n", error.what());
  return 1;
}
