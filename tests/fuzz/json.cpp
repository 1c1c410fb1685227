// Winners in JSON, from the bytes of the file to a table.
#include "db/forms/json.hpp"

#include "db/merge.hpp"
#include "runtime/src/select/catalog.hpp"
#include "tests/fuzz/reader.hpp"
#include "tests/fuzz/samples.hpp"
#include "tuner/parse/text_file.hpp"
#include "tuner/parse/winner.hpp"

namespace redux::fuzz {
namespace {

std::vector<std::string> json_seeds() {
  const db::Table table = sample_table();
  std::vector<std::string> seeds = {"// none\n" + db::winners_json({{}, {}, table.operators}) +
                                    "/* [ */"};
  for (db::Winner winner : table.winners) {
    seeds.push_back(db::winners_json({{winner}}));
    winner.timing.reset();
    winner.pinned = true;
    seeds.push_back(db::winners_json({{winner}}));
  }
  seeds.push_back(db::winners_json({{table.winners.front(), table.winners.back()}}));
  return seeds;
}

db::Table read_winners(std::string_view text) try {
  return db::parse_winners("w.json", text, tuner::vet());
} catch (const db::Error& error) {
  // A message may quote the text.
  const auto has_mark = [](std::string_view words) {
    return words.find("json.exception") != std::string_view::npos;
  };
  require(!has_mark(error.what()) || has_mark(text), "a refusal is in words of our own");
  throw;
}

bool check_json(std::string_view bytes) {
  const auto text = unless_refused(REDUX_ERROR_BAD_TABLE,
                                   [&] { return tuner::as_text("w.json", std::string(bytes)); });
  if (!text) return false;
  const auto typed = unless_refused("w.json", [&] { return read_winners(*text); });
  if (!typed) return false;

  const db::Table table = db::unite({{*typed}}, {}).table;
  require(is_same(read_winners(db::winners_json(table)), table), "the records read back from JSON");
  require(core::Catalog().add("w.json", table) == 0, "every winner can run");
  check_storable(table);
  return true;
}

}  // namespace

const Reader json{json_seeds, check_json};

}  // namespace redux::fuzz
