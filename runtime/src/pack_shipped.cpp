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

std::string entry_source(const Entry& entry) {
  std::string config;
  for (const Tunable& tunable : tunables()) {
    config +=
        fmt::format(".{0} = decltype(Config::{0})({1}), ", tunable.name, tunable.get(entry.config));
  }
  const std::string timing = entry.timing
                                 ? fmt::format("db::Timing{{{}, {}, {}}}", entry.timing->time_us,
                                               entry.timing->noise_us, entry.timing->disturbed)
                                 : "std::nullopt";
  return fmt::format("{{{}, {{{}}}, {}, {}}},\n", shape_source(entry.shape), config, timing,
                     entry.pinned);
}

std::string series_source(const Series& series, std::size_t first) {
  const auto& [name, arch, sm_count, l2_bytes, memory_gib, peak_gbs] = series.device;
  const Problem& problem = series.problem;
  return fmt::format(
      "{{{{{}, {}, {}, {}, {}, {}}}, {{Op({}), Dtype({}), Dtype({}), Mode({}), InputState({}), "
      "{}}}, "
      "{{entries + {}, {}}}}},\n",
      db::string_literal(name), arch, sm_count, l2_bytes, memory_gib, peak_gbs, int(problem.op),
      int(problem.dtype), int(problem.accumulator), int(problem.mode), int(problem.input),
      shape_source(problem.shape), first, series.entries.size());
}

std::string shipped_source(const Catalog& catalog) {
  std::string entries;
  std::string all_series;
  std::size_t count = 0;
  for (const Series& series : catalog.series()) {
    all_series += series_source(series, count);
    for (const Entry& entry : series.entries) entries += entry_source(entry);
    count += series.entries.size();
  }
  return fmt::format(R"(#include "runtime/src/select/shipped.hpp"
namespace redux::core {{
constexpr Entry entries[] = {{
{}}};
std::vector<ShippedSeries> shipped_series() {{ return {{
{}}}; }}
}}
)",
                     entries, all_series);
}

void add_json(Catalog& catalog, const char* file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  db::Table table = db::parse_winners(file, text.str());
  std::ranges::sort(table.winners, {}, &db::Winner::key);
  if (catalog.add(file, std::move(table)) > 0) {
    refuse("{}: a winner is not valid; `redux-tune show --db` says why", file);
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
