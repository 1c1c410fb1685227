// `redux-tune show`: lists the stored winners and predictors.
#include <map>

#include "runtime/src/library/sources.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/predictors.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

using Listing = std::vector<const Series*>;

Json winner_json(const Series& series, const Entry& entry) {
  Json winner{{"device", as_json(series.device)}};
  winner.update(as_json(to_record(series.problem.at(entry.shape))));
  winner.update({{"config", as_json(entry.config)},
                 {"pinned", entry.pinned},
                 {"time_us", as_json(time_of(entry.timing))},
                 {"noise_us", entry.timing ? Json(entry.timing->noise_us) : Json()},
                 {"disturbed", entry.timing && entry.timing->disturbed}});
  return winner;
}

void print_as_json(const Listing& listing) {
  Json predictors = Json::array();
  for (const Series* series : listing) {
    if (series->predictor) predictors.push_back(predictor_json(*series));
  }
  print_json({{"predictors", predictors}}, "winners", [&](const AddItem& add) {
    for (const Series* series : listing) {
      for (const Entry& entry : series->entries) add(winner_json(*series, entry));
    }
  });
}

void add_rows(TextTable& table, const Series& series) {
  for (const Entry& entry : series.entries) {
    const Problem problem = series.problem.at(entry.shape);
    const std::optional<double> time_us = time_of(entry.timing);
    table.add(
        {std::string(info(problem.op).name), dtype_label(problem),
         std::string(info(problem.mode).name), std::string(info(problem.input).name),
         shape_label(problem.shape), winner_cell(entry.config, entry.pinned),
         timing_cell(entry.timing), time_us ? bandwidth_cell(problem, *time_us) : "-",
         share_cell(time_us ? share_of_peak(problem, *time_us, series.device) : std::nullopt)});
  }
}

void print_as_tables(const Listing& listing) {
  std::map<Device, std::array<Listing, 2>> models;
  for (const Series* series : listing)
    models[series->device][series->predictor ? 1 : 0].push_back(series);
  for (const auto& [device, both] : models) {
    const auto& [of_winners, of_predictors] = both;
    fmt::print("{}{}\n", device == models.begin()->first ? "" : "\n", model_heading(device));
    TextTable table(
        {"<op", "<dtype", "<mode", "<input", "size", "<winner", "us", "GB/s", "of peak"});
    for (const Series* series : of_winners) add_rows(table, *series);
    if (!of_winners.empty()) fmt::print("{}", table.text());
    if (!of_predictors.empty()) fmt::print("\nPredictors\n{}", predictors_table(of_predictors));
  }
}

}  // namespace

ExitStatus show_command(const Flags& flags) {
  const Filter filter(flags);
  const std::filesystem::path file = flags.shipped ? "redux" : database_path(flags);
  Catalog catalog;
  std::error_code failure;
  if (flags.shipped) {
    add_shipped(catalog);
  } else if (flags.db || (std::filesystem::file_size(file, failure) > 0 && !failure)) {
    add_to_catalog(catalog, file, read_table(file));
  }

  Listing listing;
  for (const Series& series : catalog.series()) {
    if (filter.passes(series)) listing.push_back(&series);
  }
  if (listing.empty()) {
    fmt::print(stderr, "{} has no {}winners; `redux-tune --device 0` tunes some.\n", file.string(),
               catalog.series().empty() ? "" : "such ");
  }
  flags.json ? print_as_json(listing) : print_as_tables(listing);
  return done;
}

}  // namespace redux::tuner
