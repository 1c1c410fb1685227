// Picks winners by the flags that were given.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/cli/flags.hpp"
#include "tuner/cli/values.hpp"

namespace redux::tuner {

// Whether `text` is a part of the device's name, in any letter case.
bool is_named(const Device& device, std::string_view text);

// Whether --device gives a GPU's number rather than a part of a name, such as 4090.
bool is_ordinal(std::string_view text);

class Filter {
 public:
  explicit Filter(const Flags& flags);

  bool passes(const Device& device, const Problem& problem) const;

 private:
  std::optional<Device> model_;
  Flag name_;
  std::vector<Op> ops_;
  std::vector<DtypeChoice> dtypes_;
  std::optional<Mode> mode_;
  std::optional<InputState> input_;
};

}  // namespace redux::tuner
