// A predictor: a decision tree that picks a config from a problem's shape. The kernels of its
// configs are its portfolio.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

// What a question may ask about. Files store these names, so their meanings never change.
enum class Trait {
  bytes,      // of the input
  results,    // one for each run
  length,     // of a run, or their mean
  width,      // the columns that lie side by side
  alignment,  // of the rows of a dense input, in bytes, up to 128
};

inline constexpr auto traits = std::to_array<Named<Trait>>({{Trait::bytes, "bytes"},
                                                            {Trait::results, "results"},
                                                            {Trait::length, "length"},
                                                            {Trait::width, "width"},
                                                            {Trait::alignment, "alignment"}});

using Traits = std::array<std::uint64_t, traits.size()>;
Traits traits_of(const Problem& problem);

// Whether a trait is at most this much.
struct Question {
  Trait trait;
  std::uint64_t most;

  bool holds(const Traits& values) const { return values[std::size_t(trait)] <= most; }
};

// A question, or else a config. The steps for yes come straight after their question.
struct Step {
  std::optional<Question> question;
  std::uint32_t if_not = 0;  // the first of the steps for no
  Config config;
};

struct Predictor {
  std::vector<Step> steps;
  db::Score score;

  const Config& choose(const Problem& problem) const;
  // What it asked on the way, as in "bytes > 4096, 16 < length <= 64".
  std::string reasons(const Problem& problem) const;

  // Each once, sorted.
  std::vector<Config> configs() const;
  // As files have the steps.
  std::vector<std::string> text() const;
};

// Refuses steps that are no tree, and a config that cannot serve the family.
Predictor parse_predictor(std::span<const std::string> steps, const Problem& family);

}  // namespace redux::core
