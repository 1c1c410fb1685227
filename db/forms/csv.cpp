#include "db/forms/csv.hpp"

#include <nlohmann/json.hpp>

namespace redux::db {
namespace {

using Cells = std::vector<nlohmann::json>;

// A spreadsheet runs a cell that starts like a formula, even a quoted one, unless an apostrophe
// comes first. Some split cells at semicolons and tabs whatever the file uses, so each piece
// counts.
std::string text_cell(const std::string& text) {
  std::string cell;
  bool is_at_start = true;
  for (const char c : text) {
    if (is_at_start && std::string_view("=+-@").find(c) != std::string_view::npos) cell += '\'';
    if (c == '"') cell += '"';
    cell += c;
    const bool is_separator = std::string_view(",;\t\r\n").find(c) != std::string_view::npos;
    is_at_start = is_separator || (is_at_start && (c == ' ' || c == '"'));
  }
  return cell.find_first_of(",;\t\r\n\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csv_row(const Cells& cells) {
  std::string row;
  for (const nlohmann::json& cell : cells) {
    if (cell.is_string()) {
      row += text_cell(cell.get_ref<const std::string&>());
    } else if (cell.is_number() || cell.is_boolean()) {
      row += cell.dump();
    }
    row += &cell == &cells.back() ? '\n' : ',';
  }
  return row;
}

nlohmann::json config_object(const Winner& winner) {
  const auto config = nlohmann::json::parse(winner.config, nullptr, /*allow_exceptions=*/false);
  return config.is_object() ? config : nlohmann::json::object();
}

}  // namespace

std::string winners_csv(std::span<const Winner> winners, std::span<const std::string> tunables) {
  Cells header = {"device",  "arch",        "sm_count",  "l2_bytes",    "memory_gib", "op",
                  "dtype",   "accumulator", "mode",      "input_state", "shape",      "size",
                  "time_us", "noise_us",    "disturbed", "pinned"};
  header.insert(header.end(), tunables.begin(), tunables.end());

  std::string text = csv_row(header);
  for (const Winner& winner : winners) {
    const auto& [op, dtype, accumulator, mode, input, shape, size] = winner.problem;
    const auto [name, arch, sm_count, l2_bytes, memory_gib] = winner.device.identity();
    Cells cells = {name, arch, sm_count, l2_bytes, memory_gib};
    cells.insert(cells.end(), {op, dtype, accumulator, mode, input, shape, size});
    if (const auto& timing = winner.timing) {
      cells.insert(cells.end(), {timing->time_us, timing->noise_us, timing->disturbed});
    } else {
      cells.resize(cells.size() + 3);
    }
    cells.emplace_back(winner.pinned);
    nlohmann::json config = config_object(winner);
    for (const std::string& tunable : tunables) cells.push_back(config[tunable]);
    text += csv_row(cells);
  }
  return text;
}

}  // namespace redux::db
