// The command line as typed, and the groups of flags that several commands share.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/select/catalog.hpp"
#include "tuner/search/job.hpp"
#include "tuner/search/share.hpp"

namespace redux::tuner {

using Flag = std::optional<std::string>;

// Each command reads those that it declares.
struct Flags {
  Flag device;
  Flag arch;
  Flag db;
  bool json = false;
  std::vector<std::string> files;

  Flag ops;
  std::vector<std::string> op_files;
  std::vector<std::string> maps;
  Flag dtypes;
  Flag sizes;
  Flag shapes;
  Flag axis;
  Flag segments;
  Flag layouts;
  Flag mode;
  Flag input;
  std::vector<std::string> workloads;

  Flag effort;
  Flag block_sizes;
  Flag elements_per_thread;
  Flag unrolls;
  Flag strategies;

  Flag budget;
  Flag timeout;
  Flag random;
  Flag seed;
  Flag shard;
  bool survey = false;
  bool portfolio = false;
  bool retime = false;
  bool dry_run = false;

  Flag output;
  Flag demand;
  bool no_compile = false;
  bool isolated = false;
  bool shipped = false;
  bool replace = false;

  bool has_own_operators() const { return !op_files.empty() || !maps.empty(); }
};

// --db, else the default.
std::filesystem::path database_path(const Flags& flags);
std::filesystem::path database_to_write(const Flags& flags);

// The user's winners as the runtime reads them, with --db in the default database's place.
Catalog own_catalog(const Flags& flags);

// --device as an ordinal; GPU 0 without it.
const Gpu& chosen_gpu(const Flags& flags);
// --device as a list of ordinals, or "all".
std::vector<const Gpu*> chosen_gpus(const Flags& flags);

// --arch as a list of architectures that NVRTC serves.
std::set<int> chosen_archs(const Flags& flags);

// Defines the operators of --op-file and --map. Gives them all, but those that a map has in it.
std::vector<Op> chosen_operators(const Flags& flags);

// Each of --ops and --op-file for each of --dtypes, and --layouts, with --mode and --input.
// Where the flags are filters, a pair that cannot be had is no fault unless all are such.
std::vector<Problem> chosen_families(const Flags& flags, bool are_filters = false);

// Those of --sizes, --shapes and --segments; with none of them, the default sizes.
std::vector<Shape> chosen_shapes(const Flags& flags);
std::vector<Layout> chosen_layouts(const Flags& flags, const std::string& otherwise);

// Those of --workload, else each family at each shape. Sorted, and never empty.
std::vector<Problem> chosen_problems(const Flags& flags);

Seconds chosen_timeout(const Flags& flags);
Effort chosen_effort(const Flags& flags);

// The effort's space, narrowed by the flags. Refuses one that has no config for a family, and a
// flag that narrows nothing.
Space chosen_space(const Flags& flags, const std::vector<Problem>& families);

// All but its space.
Job chosen_job(const Flags& flags);
Shard chosen_shard(const Flags& flags);

}  // namespace redux::tuner
