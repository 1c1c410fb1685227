// `redux_pack_shipped OUTPUT JSON...`, a step of the build: writes the source of shipped_series().
#include <fstream>
#include <sstream>

#include "db/forms/json.hpp"
#include "db/forms/source.hpp"
#include "runtime/src/select/catalog.hpp"

namespace redux::core {
namespace {

std::string shape_source(const Shape& shape) {
  return fmt::format("Shape(Layout({}), {}, {}, {}, Lengths({}), {}, {})", int(shape.layout),
                     shape.outer, shape.length, shape.inner, int(shape.lengths), shape.piece,
                     shape.is_spaced);
}

std::string config_source(const Config& config) {
  std::string members;
  for (const Tunable& tunable : tunables()) {
    members +=
        fmt::format(".{0} = decltype(Config::{0})({1}), ", tunable.name, tunable.get(config));
  }
  return "{" + members + "}";
}

std::string step_source(const Step& step) {
  if (!step.question) return fmt::format("{{.config = {}}},\n", config_source(step.config));
  return fmt::format("{{Question{{Trait({}), {}}}, {}}},\n", int(step.question->trait),
                     step.question->most, step.if_not);
}

std::string entry_source(const Entry& entry) {
  const std::string timing = entry.timing
                                 ? fmt::format("db::Timing{{{}, {}, {}}}", entry.timing->time_us,
                                               entry.timing->noise_us, entry.timing->disturbed)
                                 : "std::nullopt";
  return fmt::format("{{{}, {}, {}, {}}},\n", shape_source(entry.shape),
                     config_source(entry.config), timing, entry.pinned);
}

// Adds an array of the items to `arrays`, and gives what a span of them is made from.
std::string span_source(std::string& arrays, std::string_view type, const auto& items,
                        auto source_of) {
  if (items.empty()) return "{}";
  std::string name = fmt::format("array_{}", arrays.size());
  arrays += fmt::format("constexpr {} {}[] = {{\n", type, name);
  for (const auto& item : items) arrays += source_of(item);
  arrays += "};\n";
  return name;
}

std::string series_source(const Series& series, std::string& arrays) {
  const auto& [name, arch, sm_count, l2_bytes, memory_gib, peak_gbs] = series.device;
  const Problem& problem = series.problem;
  const auto [steps, score] = series.predictor.value_or(Predictor{});
  return fmt::format(
      "{{{{{}, {}, {}, {}, {}, {}}}, {{Op({}), Dtype({}), Dtype({}), Mode({}), InputState({}), "
      "{}}}, {}, {}, {{{}, {}, {}, {}}}}},\n",
      db::string_literal(name), arch, sm_count, l2_bytes, memory_gib, peak_gbs, int(problem.op),
      int(problem.dtype), int(problem.accumulator), int(problem.mode), int(problem.input),
      shape_source(problem.shape), span_source(arrays, "Entry", series.entries, entry_source),
      span_source(arrays, "Step", steps, step_source), score.fitted_shapes, score.judged_shapes,
      score.mean, score.worst);
}

std::string shipped_source(const Catalog& catalog) {
  std::string arrays;
  std::string all_series;
  for (const Series& series : catalog.series()) all_series += series_source(series, arrays);
  return fmt::format(R"(#include "runtime/src/select/shipped.hpp"
namespace redux::core {{
{}std::vector<ShippedSeries> shipped_series() {{ return {{
{}}}; }}
}}
)",
                     arrays, all_series);
}

void add_json(Catalog& catalog, const char* file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  db::Table table = db::parse_winners(file, text.str());
  std::ranges::sort(table.winners, {}, &db::Winner::key);
  if (catalog.add(file, std::move(table)) > 0) {
    refuse("{}: a record is not valid; `redux-tune show --db` says why", file);
  }
}

}  // namespace
}  // namespace redux::core

int main(int argc, char** argv) try {
  using namespace redux::core;
  Catalog catalog;
  for (int i = 2; i < argc; ++i) add_json(catalog, argv[i]);
  if (!(std::ofstream(argv[1]) << shipped_source(catalog)).flush())
    refuse("cannot write {}", argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux_pack_shipped: %s\n", error.what());
  return 1;
}
