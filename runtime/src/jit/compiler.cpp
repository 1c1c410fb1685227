#include "runtime/src/jit/compiler.hpp"

#include <atomic>
#include <cstring>

#include "db/checksum.hpp"
#include "runtime/src/drafts.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/files.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/model/cuda_version.hpp"

namespace redux::core {
namespace {

using Image = std::vector<std::uint8_t>;

// Empty if there is no cache.
std::optional<std::filesystem::path> entry_path(const std::string& name, int arch) {
  const auto folder = compile_cache_path();
  if (!folder) return std::nullopt;
  return *folder / fmt::format("{}-nvrtc{}-sm_{}", templates_hash(), nvrtc_version(), arch) / name;
}

// An entry is a cubin followed by its checksum.
std::optional<Image> read_entry(const std::filesystem::path& file) {
  std::uint64_t stored = 0;
  const std::optional<std::string> entry = read_file(file, limits::value.most);
  if (!entry || entry->size() <= sizeof stored) return std::nullopt;
  Image image(entry->begin(), entry->end() - sizeof stored);
  std::memcpy(&stored, entry->data() + image.size(), sizeof stored);
  if (db::Checksum().add(image).value() != stored) return std::nullopt;
  return image;
}

void write_entry(const std::filesystem::path& file, const Image& image) {
  const std::uint64_t checksum = db::Checksum().add(image).value();
  std::string entry(image.begin(), image.end());
  entry.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  std::error_code failure;
  std::filesystem::create_directories(file.parent_path(), failure);
  if (failure) throw std::system_error(failure, "cannot create " + file.parent_path().string());
  static std::atomic_flag is_cleared;
  if (!is_cleared.test_and_set()) clear_drafts_in_cache(file.parent_path().parent_path());
  replace_file(file, entry);
}

}  // namespace

Image compile_cached(const std::string& name, const std::string& source, int arch,
                     std::span<const EmbeddedFile> headers) {
  const auto file = entry_path(name, arch);
  if (!file) return compile_source(source, arch, headers);
  if (auto cached = read_entry(*file)) return *std::move(cached);

  log(fmt::format("compiling {} for sm_{}", name, arch));
  Image image = compile_source(source, arch, headers);
  try {
    write_entry(*file, image);
  } catch (const std::system_error& error) {
    log(fmt::format("not caching a kernel: {}", error.what()));
  }
  return image;
}

Image compile_for(const Problem& problem, const std::string& name, const std::string& source,
                  int arch) {
  const bool could_compile = !arch_objection(arch);
  try {
    return compile_cached(name, source, arch);
  } catch (const Error& error) {
    if (!could_compile || !info(problem.op).is_custom()) throw;
    refuse("{}", error.what());
  }
}

db::Cubin compile_kernel(const Problem& problem, const Config& config, int arch) {
  const std::string name = kernel_name(problem, config);
  return {.kernel = name,
          .arch = arch,
          .cuda_major = major_of(nvrtc_version()),
          .templates = templates_hash(),
          .abi = kernel::abi_version,
          .image = compile_for(problem, name, kernel_source(problem, config), arch)};
}

bool is_cached(const std::string& name, int arch) {
  const auto file = entry_path(name, arch);
  return file && read_entry(*file);
}

void ensure_cached(const db::Cubin& cubin) {
  const auto file = entry_path(cubin.kernel, cubin.arch);
  if (file && !read_entry(*file)) write_entry(*file, cubin.image);
}

bool is_fresh(const db::Cubin& cubin) { return cubin.templates == templates_hash(); }

}  // namespace redux::core
