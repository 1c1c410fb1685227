// What the database holds, as plain values. Names are text, so this layer knows nothing of CUDA.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace redux::db {

// A GPU model: never an ordinal or a serial number.
struct Device {
  std::string name;
  int arch = 0;  // 90 for compute capability 9.0
  int sm_count = 0;
  std::int64_t l2_bytes = 0;
  int memory_gib = 0;   // rounded, since drivers keep differing amounts for themselves
  double peak_gbs = 0;  // 0 if unknown; not part of the model's identity

  auto identity() const { return std::tie(name, arch, sm_count, l2_bytes, memory_gib); }
  bool operator==(const Device& other) const { return identity() == other.identity(); }
  auto operator<=>(const Device& other) const { return identity() <=> other.identity(); }
};

struct Problem {
  std::string op;
  std::string dtype;
  std::string accumulator;
  std::string mode;
  std::string input;
  std::string shape;  // such as "rows 32x768"; empty for a flat input
  std::int64_t size = 0;

  auto operator<=>(const Problem&) const = default;
};

// What a measurement depends on, besides the device. When any part changes, the trial is stale.
struct Toolchain {
  std::string templates;  // their hash
  int nvrtc = 0;          // 13000 for 13.0
  int driver = 0;
  std::string method;

  auto operator<=>(const Toolchain&) const = default;
};

struct Timing {
  double time_us = 0;
  double noise_us = 0;     // the standard error of time_us
  bool disturbed = false;  // the GPU was busy or throttled

  // The lowest is the best: any clean time comes before any from a busy GPU.
  auto rank() const { return std::tuple(disturbed, time_us); }
  auto operator<=>(const Timing&) const = default;
};

// A time from a busy GPU never replaces a clean one.
inline bool supersedes(const std::optional<Timing>& fresh, const std::optional<Timing>& kept) {
  return fresh && (!kept || kept->disturbed || !fresh->disturbed);
}

// What a compiled kernel asks of an SM.
struct Resources {
  int registers = 0;
  int shared_bytes = 0;
  double occupancy = 0;

  auto operator<=>(const Resources&) const = default;
};

struct Trial {
  std::string config;
  std::string outcome;
  std::string detail;  // why it failed
  std::optional<Timing> screen;
  std::optional<Timing> final;
  Resources resources;
  std::optional<double> chained_us;  // in the final, with calls back to back

  auto operator<=>(const Trial&) const = default;
};

// Trials that can be compared with one another.
struct TrialGroup {
  Device device;
  Problem problem;
  Toolchain toolchain;
  std::vector<Trial> trials;

  auto key() const { return std::tie(device, problem, toolchain); }
};

struct Winner {
  Device device;
  Problem problem;
  std::string config;
  Toolchain toolchain;
  std::optional<Timing> timing;  // none for a config that a person wrote
  bool pinned = false;           // a person chose it, so no tuning replaces it

  auto key() const { return std::tie(device, problem); }
  bool operator==(const Winner&) const = default;
};

// A problem at every shape of a layout, in the default mode and input state.
struct Family {
  std::string op;
  std::string dtype;
  std::string accumulator;
  std::string layout;

  auto operator<=>(const Family&) const = default;
};

// How a predictor did on shapes that it was not fitted to: its time over the best that was timed.
struct Score {
  int fitted_shapes = 0;
  int judged_shapes = 0;
  double mean = 0;  // geometric
  double worst = 0;

  auto operator<=>(const Score&) const = default;
};

// A decision tree that picks a config from a shape.
struct Predictor {
  Device device;
  Family family;
  // Each is a config, or a question such as "bytes <= 4096". After a question come all the steps
  // for yes, and then those for no.
  std::vector<std::string> steps;
  Toolchain toolchain;
  Score score;

  auto key() const { return std::tie(device, family); }
  bool operator==(const Predictor&) const = default;
};

struct Cubin {
  // The ABI of a record that holds no code. It asks an export to serve the kernel's problems.
  static constexpr int request = 0;

  std::string kernel;  // its entry point, whose name spells out all that was compiled in
  int arch = 0;
  int cuda_major = 0;
  std::string templates;
  int abi = 0;
  std::vector<std::uint8_t> image;

  auto key() const { return std::tie(kernel, arch, cuda_major); }
  bool operator==(const Cubin&) const = default;
};

// The user's own, kept so that its kernels can be made again.
struct Operator {
  std::string name;  // has the hash of the source
  std::string source;

  auto key() const { return std::tie(name); }
  bool operator==(const Operator&) const = default;
};

// A textbook kernel at its best block size, or the tuned winner that they are compared with.
struct LadderStep {
  std::string label;  // such as "7a"; empty for the winner
  std::string name;
  std::string outcome;
  std::string detail;  // why it has no time; else for the winner, its config and where that is from
  int block_size = 0;  // 0 if none was tried
  std::optional<Timing> timing;

  auto operator<=>(const LadderStep&) const = default;
};

// Steps that were timed together, so they are only ever kept or replaced together.
struct Ladder {
  Device device;
  Problem problem;
  Toolchain toolchain;
  std::vector<LadderStep> steps;

  auto key() const { return std::tie(device, problem); }
  bool operator==(const Ladder&) const = default;
};

// All of a file but its trials and ladders. As read, each list is sorted by key.
struct Table {
  std::vector<Winner> winners;
  std::vector<Cubin> cubins;
  std::vector<Operator> operators;
  std::vector<Predictor> predictors;
};

// All that a file holds.
struct Contents {
  Table table;
  std::vector<TrialGroup> trials;
  std::vector<Ladder> ladders;
};

}  // namespace redux::db
