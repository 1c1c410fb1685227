// What the database holds, as plain values. Names are text, so this layer knows nothing of CUDA.
#pragma once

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
};

struct Problem {
  std::string op;
  std::string dtype;
  std::string accumulator;
  std::string mode;
  std::string input;
  std::int64_t size = 0;

  bool operator==(const Problem&) const = default;
};

// What a measurement depends on, besides the device. When any part changes, the trial is stale.
struct Toolchain {
  std::string templates;  // their hash
  int nvrtc = 0;          // 13000 for 13.0
  int driver = 0;
  std::string method;

  bool operator==(const Toolchain&) const = default;
};

struct Timing {
  double time_us = 0;
  double noise_us = 0;     // the standard error of time_us
  bool disturbed = false;  // the GPU was busy or throttled

  bool operator==(const Timing&) const = default;
};

// What a compiled kernel asks of an SM.
struct Resources {
  int registers = 0;
  int shared_bytes = 0;
  double occupancy = 0;
};

struct Trial {
  std::string config;
  std::string outcome;
  std::string detail;  // why it failed
  std::optional<Timing> screen;
  std::optional<Timing> final;
  Resources resources;
  std::optional<double> chained_us;  // in the final, with calls back to back
};

struct Winner {
  Device device;
  Problem problem;
  std::string config;
  Toolchain toolchain;
  Timing timing;
};

struct Cubin {
  std::string kernel;  // its entry point, whose name spells out all that was compiled in
  int arch = 0;
  int cuda_major = 0;
  std::string templates;
  int abi = 0;
  std::vector<std::uint8_t> image;
};

}  // namespace redux::db
