// Picks winners by the flags that were given.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tuner/cli/flags.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {

// Whether it was given, and as something other than `every`.
bool narrows(const Flag& filter);

// Whether `text` is a part of the device's name, in any letter case.
bool is_named(const Device& device, std::string_view text);

// Whether --device gives a GPU's number rather than a part of a name, such as 4090.
bool is_ordinal(std::string_view text);

class Filter {
 public:
  explicit Filter(const Flags& flags);
  // For a command whose --device is no filter.
  static Filter of_problems(Flags flags);

  // To their operators, dtypes and layouts, unless there are none.
  void narrow_to(const std::set<Problem>& families);

  bool passes(const Device& device, const Problem& problem) const;
  bool passes(const Series& series) const;
  // Those that pass, and that this release can run.
  std::vector<db::Winner> pick(const std::vector<db::Winner>& winners) const;
  std::vector<db::Predictor> pick(const std::vector<db::Predictor>& predictors) const;

 private:
  bool passes(const Device& device) const;

  std::vector<Device> models_;
  std::vector<std::string> names_;
  std::vector<Op> ops_;  // empty for all
  std::vector<DtypeChoice> dtypes_;
  std::vector<Layout> layouts_;
  std::optional<Mode> mode_;
  std::optional<InputState> input_;
  std::set<std::tuple<Op, Dtype, Dtype, Layout>> families_;  // empty for all
};

}  // namespace redux::tuner
