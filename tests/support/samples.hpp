// Ready-made problems, configs, devices and winners.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "db/database.hpp"
#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {
inline void PrintTo(const Config& config, std::ostream* out) { *out << describe(config); }
inline void PrintTo(const Problem& problem, std::ostream* out) { *out << describe(problem); }
}  // namespace redux::core

namespace redux::test {

inline core::Problem problem_of(core::Op op, core::Dtype dtype, std::uint64_t size,
                                core::Mode mode = REDUX_MODE_REPEATABLE) {
  return core::resolve({op, dtype, REDUX_DTYPE_AUTO, mode, REDUX_INPUT_COLD, size});
}

inline core::Problem f32_sum(std::uint64_t size) {
  return problem_of(REDUX_OP_SUM, REDUX_DTYPE_F32, size);
}

// A family for each of its layouts.
inline std::vector<core::Problem> served_by(const core::StrategyInfo& strategy, core::Op op,
                                            core::Dtype dtype) {
  const core::Problem flat =
      problem_of(op, dtype, 0, strategy.own_mode.value_or(REDUX_MODE_REPEATABLE));
  std::vector<core::Problem> families;
  families.reserve(strategy.layouts.size());
  for (const core::Layout layout : strategy.layouts) families.push_back(flat.at({layout, 1, 0}));
  return families;
}

// Valid for every dtype.
inline core::Config config_of(core::Strategy strategy, int block_size = 256) {
  return {.strategy = strategy,
          .block_size = block_size,
          .elements_per_thread = 64,
          .blocks_per_sm = strategy == core::Strategy::atomic ? 1 : 0};
}

inline core::Device h100() { return {"NVIDIA H100 80GB HBM3", 90, 132, 50 << 20, 80, 3352}; }
inline core::Gpu h100_gpu() { return {.model = h100(), .threads_per_sm = 2048}; }

inline db::Winner winner_of(const core::Problem& problem, const core::Config& config,
                            const core::Device& device = h100()) {
  return {device,
          core::to_record(problem),
          core::to_json(config),
          {"hash", 13000, 13000, "test"},
          db::Timing{5, 0.01}};
}

// Of the problem's family.
inline db::Predictor predictor_of(const core::Problem& problem, std::vector<std::string> steps,
                                  const core::Device& device = h100()) {
  return {device,
          core::to_family_record(problem.family()),
          std::move(steps),
          {"hash", 13000, 13000, "test"},
          {200, 20, 1.02, 1.125}};
}

inline void write_table(const std::string& file, const db::Table& table) {
  db::Database(file, db::Access::write).store(table);
}

template <class Error = core::Error>
auto throws_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace redux::test
