// Winners and predictors as JSON, for review in git and for pinning configs by hand.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "db/records.hpp"

namespace redux::db {

// Their fields, here and in the tuner's --json.
nlohmann::ordered_json as_json(const Device& device);
nlohmann::ordered_json as_json(const Problem& problem);
nlohmann::ordered_json as_json(const Toolchain& toolchain);
nlohmann::ordered_json as_json(const Family& family);
nlohmann::ordered_json as_json(const Score& score);

// All but the cubins. The table must be sorted. Throws if the text is too large to read back.
std::string winners_json(const Table& table);

// Checks what this layer cannot: the names in a problem and a config. It may respell them, and
// throws an exception that names the field if one is bad.
struct Vet {
  std::function<void(Winner&, const std::vector<Operator>& of_file)> winner;
  std::function<void(Predictor&)> predictor;
};

// A winner whose problem or config is not the one that was measured comes back pinned, with no
// time. Errors name `file`, and the winner and field that are wrong.
Table parse_winners(const std::filesystem::path& file, std::string_view text, const Vet& vet = {});

}  // namespace redux::db
