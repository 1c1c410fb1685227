// The figures that the tables show for a time.
#pragma once

#include <optional>
#include <string>

#include "db/peak.hpp"
#include "tuner/report/text_table.hpp"
#include "tuner/verify/offsets.hpp"

namespace redux::tuner {

// Of the inputs, and of many outputs and their offsets or keys, in the types that the tuner uses.
inline double bytes_moved(const Problem& problem) {
  const Shape& shape = problem.shape;
  if (shape.layout == Layout::flat) return double(problem.bytes());
  const int value = info(problem.accumulator).bytes;
  const std::array by_outputs = {value, value + 8, 2 * value, int(sizeof(redux_stats))};
  const double offsets = shape.has_offsets() ? double(shape.outer) * Offsets::bytes_for(shape) : 0;
  const double keys =
      shape.has_keys() ? double(shape.length + shape.outer) * sizeof(Offsets::Key) : 0;
  return double(problem.bytes()) + offsets + keys +
         double(shape.outputs()) * by_outputs.at(std::size_t(info(problem.op).outputs));
}

inline double bandwidth_gbs(const Problem& problem, double time_us) {
  return 1e-3 * bytes_moved(problem) / time_us;
}

inline std::optional<double> share_of_peak(const Problem& problem, double time_us,
                                           const Device& device) {
  const double peak_gbs = db::known_peak_gbs(device);
  if (peak_gbs <= 0) return std::nullopt;
  return bandwidth_gbs(problem, time_us) / peak_gbs;
}

// Models may share a name, and then their numbers tell them apart.
inline std::string model_heading(const Device& model) {
  return fmt::format("{} (sm_{}, {} SMs, {:g} MiB L2, {} GiB)", printable(model.name), model.arch,
                     model.sm_count, double(model.l2_bytes) / (1 << 20), model.memory_gib);
}

inline std::string time_cell(std::optional<double> time_us) {
  return time_us ? fmt::format("{:.{}f}", *time_us, *time_us < 100 ? 2 : 1) : "-";
}

inline std::optional<double> time_of(const std::optional<Timing>& timing) {
  return timing ? std::optional(timing->time_us) : std::nullopt;
}

// A star marks a time from a busy or throttled GPU.
inline std::string timing_cell(const std::optional<Timing>& timing) {
  return time_cell(time_of(timing)) + (timing && timing->disturbed ? "*" : "");
}

inline std::string winner_cell(const Config& config, bool is_pinned) {
  return describe(config) + (is_pinned ? " (pinned)" : "");
}

inline std::string bandwidth_cell(const Problem& problem, double time_us) {
  const double gbs = bandwidth_gbs(problem, time_us);
  return fmt::format("{:.{}f}", gbs, gbs < 100 ? 1 : 0);
}

inline std::string ratio_cell(std::optional<double> ratio) {
  return ratio ? fmt::format("{:.2f}x", *ratio) : "-";
}

inline std::string share_cell(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
}

}  // namespace redux::tuner
