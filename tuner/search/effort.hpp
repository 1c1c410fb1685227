// How hard the tuner looks.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace redux::tuner {

enum class Effort { quick, normal, exhaustive };

struct EffortInfo {
  Effort id;
  std::string_view name;
  int refinements;      // at most this many steps away from the opening
  std::size_t leaders;  // whose neighbours each step tries
  std::size_t finalists;
  int screen_samples;
  int final_samples;
  std::size_t surveyed_shapes;  // of each family that is not flat
};

inline constexpr auto efforts = std::to_array<EffortInfo>({
    {Effort::quick, "quick", 1, 2, 3, 1, 5, 40},
    {Effort::normal, "normal", 3, 3, 8, 2, 9, 200},
    {Effort::exhaustive, "exhaustive", 10, 12, 24, 3, 25, 1000},
});

inline const EffortInfo& effort_info(Effort effort) { return efforts.at(std::size_t(effort)); }

}  // namespace redux::tuner
