#include "runtime/src/jit/compiler.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "db/checksum.hpp"
#include "runtime/src/jit/map_source.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/system/drafts.hpp"
#include "runtime/src/system/environment.hpp"
#include "runtime/src/system/files.hpp"

namespace redux::core {
namespace {

using Image = std::vector<std::uint8_t>;

// A line that starts with #line only names the user's file for messages, so it is left out.
db::Checksum checksum_of(std::string_view source) {
  db::Checksum checksum;
  for (std::size_t end = 0; !source.empty(); source.remove_prefix(end)) {
    end = std::min(source.find('\n'), source.size() - 1) + 1;
    if (!source.starts_with("#line ")) checksum.add(source.substr(0, end));
  }
  return checksum;
}

// Named after all that goes into the cubin. Empty if there is no cache.
std::optional<std::filesystem::path> entry_path(
    const std::string& name, const std::string& source, int arch,
    std::span<const EmbeddedFile> headers = embedded_templates()) {
  const auto folder = compile_cache_path();
  if (!folder) return std::nullopt;
  db::Checksum checksum = checksum_of(source);
  for (const auto& [path, text] : headers)
    checksum.add(std::string_view(path), std::string_view(text));
  return *folder / fmt::format("{}-nvrtc{}-sm_{}", templates_hash(), nvrtc_version(arch), arch) /
         fmt::format("{}_{}", name, checksum.text());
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
  const auto file = entry_path(name, source, arch, headers);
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
                  int arch) try {
  return compile_cached(name, source, arch);
} catch (const SourceError& error) {
  const Map* map = info(problem.op).map;
  if (map) refuse_map_for(*map, error.what());
  if (!map && !info(problem.op).is_custom()) throw;
  throw SourceError(REDUX_ERROR_INVALID_ARGUMENT, error.what());
}

db::Cubin compile_kernel(const Problem& problem, const Config& config, int arch) {
  const std::string name = kernel_name(problem, config);
  return {.kernel = name,
          .arch = arch,
          .cuda_major = major_of(nvrtc_version(arch)),
          .templates = source_hash(problem, config),
          .abi = kernel::abi_version,
          .image = compile_for(problem, name, kernel_source(problem, config), arch)};
}

bool is_cached(const std::string& name, const std::string& source, int arch) {
  const auto file = entry_path(name, source, arch);
  return file && read_entry(*file);
}

void ensure_cached(const Problem& problem, const Config& config, const db::Cubin& cubin) {
  const auto file = entry_path(cubin.kernel, kernel_source(problem, config), cubin.arch);
  if (file && !read_entry(*file)) write_entry(*file, cubin.image);
}

std::string source_hash(const Problem& problem, const Config& config) {
  return templates_hash() + "-" + checksum_of(kernel_source(problem, config)).text();
}

bool is_fresh(const db::Cubin& cubin, const Problem& problem, const Config& config) {
  const bool has_source = std::ranges::all_of(custom_ops_in(problem.op),
                                              [](Op op) { return source_of(op).has_value(); });
  return has_source && cubin.templates == source_hash(problem, config);
}

}  // namespace redux::core
