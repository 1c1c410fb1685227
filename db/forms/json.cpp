#include "db/forms/json.hpp"

#include <limits>

#include "db/checksum.hpp"
#include "db/forms/json_object.hpp"
#include "db/forms/json_size.hpp"
#include "db/peak.hpp"
#include "db/schema.hpp"

namespace redux::db {
namespace {

using Fields = nlohmann::ordered_json;

const char* const format_name = "redux-winners";
constexpr int most_int = std::numeric_limits<int>::max();
constexpr std::int64_t most_exact = std::int64_t{1} << 53;

// Ties a time to what was timed, so that an edit shows.
std::string checksum_of(const Problem& problem, const nlohmann::json& config) {
  Checksum sum;
  sum.add(problem.op, problem.dtype, problem.accumulator, problem.mode, problem.input, problem.size,
          config.dump());
  return (problem.shape.empty() ? sum : sum.add(problem.shape)).text();
}

std::string one_line(const Fields& fields) {
  return fields.dump(-1, ' ', /*ensure_ascii=*/true, Fields::error_handler_t::replace);
}

// No byte may be replaced, since the operator's name is the hash of them all.
std::string source_line(const Operator& record) try {
  return Fields(record.source).dump(-1, ' ', /*ensure_ascii=*/true);
} catch (const Fields::type_error&) {
  throw std::invalid_argument("JSON cannot hold the source of " + record.name +
                              ", which is not UTF-8; export a .redux table");
}

std::string winner_line(const Winner& winner) {
  const auto config = nlohmann::json::parse(winner.config);
  Fields fields = as_json(winner.problem);
  fields["pinned"] = winner.pinned;
  fields["config"] = config;
  if (winner.timing) {
    Fields& measured = fields["measured"];
    measured = {{"time_us", winner.timing->time_us},
                {"noise_us", winner.timing->noise_us},
                {"disturbed", winner.timing->disturbed}};
    measured.update(as_json(winner.toolchain));
    measured["checksum"] = checksum_of(winner.problem, config);
  }
  return one_line(fields);
}

// Up to the bracket that opens its winners.
std::string device_opening(const Device& device) {
  const Fields fields = as_json(device);
  std::string text = "\n    {\n";
  for (const auto& field : fields.items()) {
    text += "      \"" + field.key() + "\": " + one_line(field.value()) + ",\n";
  }
  return text + "      \"winners\": [";
}

// Its steps stand a line each.
std::string predictor_text(const Predictor& predictor) {
  const auto& [device, family, steps, toolchain, score] = predictor;
  Fields fields{{"device", as_json(device)}};
  fields.update(as_json(family));
  fields["measured"] = as_json(score);
  fields["measured"].update(as_json(toolchain));
  std::string text = one_line(fields);
  text.back() = ',';
  text += "\"steps\":[";
  for (const std::string& step : steps) {
    text += &step == &steps.front() ? "\n      " : ",\n      ";
    const auto config = Fields::parse(step, nullptr, /*allow_exceptions=*/false);
    text += one_line(config.is_object() ? config : Fields(step));
  }
  return text + "\n    ]}";
}

Toolchain parse_toolchain(const JsonObject& object) {
  return {object.text("templates"), int(object.whole("nvrtc", 0, most_int)),
          int(object.whole("driver", 0, most_int)), object.text("method")};
}

Device parse_device(const JsonObject& object) {
  return {object.text("name"),
          int(object.whole("arch", 1, most_int)),
          int(object.whole("sm_count", 1, limits::sm_count.most)),
          object.whole("l2_bytes", 0, most_exact),
          int(object.whole("memory_gib", 0, most_int)),
          object.amount("peak_gbs")};
}

void parse_measurement(const JsonObject& object, Winner& winner) {
  object.allow_only(
      {"time_us", "noise_us", "disturbed", "templates", "nvrtc", "driver", "method", "checksum"});
  winner.timing = {object.amount("time_us"), object.amount("noise_us"), object.flag("disturbed")};
  if (winner.timing->time_us == 0) throw std::invalid_argument("time_us is 0; no call is so fast");
  winner.toolchain = parse_toolchain(object);
}

Winner parse_winner(const JsonObject& object, const Device& device, const Vet& vet,
                    const std::vector<Operator>& operators) {
  object.allow_only({"op", "dtype", "accumulator", "mode", "input_state", "shape", "size", "pinned",
                     "config", "measured"});
  const nlohmann::json& config = object.object("config").json();
  Winner winner{
      device,
      {object.text("op"), object.text("dtype"), object.text("accumulator"), object.text("mode"),
       object.text("input_state"), object.has("shape") ? object.text("shape") : "",
       object.whole("size", 1, most_exact)},
      config.dump()};
  enforce(limits::config, winner.config.size());
  const auto was_measured = [&](const nlohmann::json& spelt) {
    return object.has("measured") &&
           object.object("measured").text("checksum") == checksum_of(winner.problem, spelt);
  };
  // Another spelling is no edit, whether it is a person's or an earlier release's.
  const bool is_untouched = was_measured(config);
  if (vet.winner) vet.winner(winner, operators);
  if (is_untouched || was_measured(nlohmann::json::parse(winner.config))) {
    parse_measurement(object.object("measured"), winner);
  }
  const bool is_edited = !winner.timing && (object.has("measured") || !object.has("pinned"));
  winner.pinned = object.flag("pinned") || is_edited;
  return winner;
}

Predictor parse_predictor(const JsonObject& object) {
  object.allow_only({"device", "op", "dtype", "accumulator", "layout", "measured", "steps"});
  const JsonObject device = object.object("device");
  device.allow_only({"name", "arch", "sm_count", "l2_bytes", "memory_gib", "peak_gbs"});
  const JsonObject measured = object.object("measured");
  measured.allow_only({"fitted_shape_count", "judged_shape_count", "mean_over_best",
                       "worst_over_best", "templates", "nvrtc", "driver", "method"});
  Predictor predictor{
      parse_device(device),
      {object.text("op"), object.text("dtype"), object.text("accumulator"), object.text("layout")},
      {},
      parse_toolchain(measured),
      {int(measured.whole("fitted_shape_count", 0, most_int)),
       int(measured.whole("judged_shape_count", 0, most_int)), measured.amount("mean_over_best"),
       measured.amount("worst_over_best")}};
  std::size_t bytes = 0;
  for (const nlohmann::json& step : object.list("steps")) {
    predictor.steps.push_back(step.is_string() ? step.get<std::string>() : step.dump());
    enforce(limits::predictor, bytes += predictor.steps.back().size() + 1);
  }
  return predictor;
}

void check_format(const nlohmann::json& document) {
  if (!document.is_object() || document.value("format", nlohmann::json()) != format_name) {
    throw std::invalid_argument("JSON, but not what `redux-tune export` writes");
  }
  const auto version = JsonObject(document, "the file").whole("version", 1, most_int);
  if (version > format_version) throw std::invalid_argument(too_new(version));
}

// "winner 3 (sum f32 1000)", as far as it can be told.
std::string winner_label(std::size_t index, const nlohmann::json& winner) {
  std::string key;
  for (const char* field : {"op", "dtype", "mode", "shape", "size"}) {
    if (!winner.contains(field)) continue;
    const nlohmann::json& value = winner[field];
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (!text.empty()) key += (key.empty() ? "" : " ") + text.substr(0, 60);
  }
  return "winner " + std::to_string(index + 1) + (key.empty() ? "" : " (" + key + ")");
}

}  // namespace

Fields as_json(const Device& device) {
  return {{"name", device.name},
          {"arch", device.arch},
          {"sm_count", device.sm_count},
          {"l2_bytes", device.l2_bytes},
          {"memory_gib", device.memory_gib},
          {"peak_gbs", known_peak_gbs(device)}};
}

Fields as_json(const Problem& problem) {
  return {
      {"op", problem.op},     {"dtype", problem.dtype},       {"accumulator", problem.accumulator},
      {"mode", problem.mode}, {"input_state", problem.input}, {"shape", problem.shape},
      {"size", problem.size}};
}

Fields as_json(const Toolchain& toolchain) {
  return {{"templates", toolchain.templates},
          {"nvrtc", toolchain.nvrtc},
          {"driver", toolchain.driver},
          {"method", toolchain.method}};
}

Fields as_json(const Family& family) {
  return {{"op", family.op},
          {"dtype", family.dtype},
          {"accumulator", family.accumulator},
          {"layout", family.layout}};
}

Fields as_json(const Score& score) {
  return {{"fitted_shape_count", score.fitted_shapes},
          {"judged_shape_count", score.judged_shapes},
          {"mean_over_best", score.mean},
          {"worst_over_best", score.worst}};
}

std::string winners_json(const Table& table) {
  std::string text = "{\n  \"format\": " + one_line(format_name) +
                     ",\n  \"version\": " + std::to_string(format_version) + ",\n  \"devices\": [";
  const char* const device_closing = "\n      ]\n    }";
  const Device* device = nullptr;
  for (const Winner& winner : table.winners) {
    if (device && *device != winner.device) text += device_closing;
    if (device) text += ',';
    if (!device || *device != winner.device) text += device_opening(winner.device);
    device = &winner.device;
    text += "\n        " + winner_line(winner);
  }
  text.append(device ? device_closing : "").append("\n  ]");
  for (const Operator& record : table.operators) {
    text += &record == &table.operators.front() ? ",\n  \"operators\": {\n    " : ",\n    ";
    text += one_line(record.name) + ": " + source_line(record);
  }
  text.append(table.operators.empty() ? "" : "\n  }");
  for (const Predictor& predictor : table.predictors) {
    text += &predictor == &table.predictors.front() ? ",\n  \"predictors\": [\n    " : ",\n    ";
    text += predictor_text(predictor);
  }
  text.append(table.predictors.empty() ? "" : "\n  ]").append("\n}\n");
  check_json_size(text);
  return text;
}

Table parse_winners(const std::filesystem::path& file, std::string_view text, const Vet& vet) {
  std::string place;
  try {
    const nlohmann::json document = parse_json(text);
    check_format(document);
    const JsonObject top(document, "the file");
    top.allow_only({"format", "version", "devices", "operators", "predictors"});

    Table table;
    if (top.has("operators")) {
      const JsonObject sources = top.object("operators");
      for (const auto& field : sources.json().items()) {
        enforce(limits::name, field.key().size());
        table.operators.push_back(
            {field.key(), sources.text(field.key(), limits::operator_source)});
      }
    }
    const nlohmann::json& devices = top.list("devices");
    for (std::size_t d = 0; d < devices.size(); ++d) {
      place = "device " + std::to_string(d + 1) + ": ";
      const JsonObject object(devices[d], "a device");
      object.allow_only(
          {"name", "arch", "sm_count", "l2_bytes", "memory_gib", "peak_gbs", "winners"});
      const Device device = parse_device(object);
      const nlohmann::json& list = object.list("winners");
      for (std::size_t w = 0; w < list.size(); ++w) {
        place = device.name + ", " + winner_label(w, list[w]) + ": ";
        table.winners.push_back(parse_winner({list[w], "a winner"}, device, vet, table.operators));
      }
    }
    place.clear();
    if (!top.has("predictors")) return table;
    enforce(limits::predictors, top.list("predictors").size());
    for (const nlohmann::json& value : top.list("predictors")) {
      place = "predictor " + std::to_string(table.predictors.size() + 1) + ": ";
      table.predictors.push_back(parse_predictor({value, "a predictor"}));
      if (vet.predictor) vet.predictor(table.predictors.back());
    }
    return table;
  } catch (const std::exception& error) {
    throw Error(file, place + error.what());
  }
}

}  // namespace redux::db
