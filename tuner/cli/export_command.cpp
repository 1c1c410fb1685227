// `redux-tune export`: writes winners as a table, as a source file, as JSON or as CSV.
#include <algorithm>

#include "db/database.hpp"
#include "db/forms/csv.hpp"
#include "db/forms/json.hpp"
#include "db/forms/source.hpp"
#include "runtime/src/system/files.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/deploy/loans.hpp"
#include "tuner/deploy/required_kernels.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/receipt.hpp"

namespace redux::tuner {
namespace {

struct Form {
  std::string_view name;
  bool has_code;
  std::string (*write)(const db::Table&);
};

std::string csv_of(const db::Table& table) {
  std::vector<std::string> columns;
  for (const Tunable& tunable : tunables()) columns.emplace_back(tunable.name);
  return db::winners_csv(table.winners, columns);
}

constexpr auto forms = std::to_array<Form>({
    {".redux", true, [](const db::Table& table) { return db::table_image(table); }},
    {".cpp", true, [](const db::Table& table) { return db::table_source(db::table_image(table)); }},
    {".json", false, [](const db::Table& table) { return db::winners_json(table); }},
    {".csv", false, csv_of},
});

const Form& chosen_form(const Flags& flags) {
  const std::string& output = flags.output.value();
  const auto* form = std::ranges::find(forms, form_of(output), &Form::name);
  if (form == forms.end()) {
    refuse("-o {}: the extension picks the form; use one of {}", output, list_names(forms));
  }
  if (flags.arch && !form->has_code) {
    refuse("--arch adds kernels, and {} holds none; export .redux or .cpp", form->name);
  }
  return *form;
}

// Problems that get kernels even if they were never tuned, as families.
std::set<Problem> named_families(Flags flags) {
  if (!narrows(flags.mode)) flags.mode.reset();
  std::set<Problem> families;
  if (!flags.workloads.empty()) {
    for (const Problem& problem : chosen_problems(flags)) families.insert(problem.family());
  } else if (flags.arch && (flags.has_own_operators() || (flags.ops && flags.dtypes))) {
    for (const Problem& family : chosen_families(flags)) families.insert(family);
  }
  return families;
}

// Those, and the pairs that --ops and --dtypes let pass, take along the predictors they borrow.
Loans chosen_loans(Flags flags, std::set<Problem> families, const db::Table& source) {
  if (narrows(flags.ops) && narrows(flags.dtypes) && flags.workloads.empty()) {
    if (!narrows(flags.mode)) flags.mode.reset();
    const std::vector<Problem> passing = chosen_families(flags, /*are_filters=*/true);
    families.insert(passing.begin(), passing.end());
  }
  return loans_to(families, Filter({.device = flags.device}).pick(source.predictors));
}

// A table that is only changing its form keeps the very code that was verified, if that can run.
bool is_conversion(const Flags& flags, const std::filesystem::path& file) {
  return std::ranges::none_of(
             std::array{flags.device, flags.ops, flags.dtypes, flags.mode, flags.layouts},
             narrows) &&
         !flags.arch && !flags.has_own_operators() && flags.workloads.empty() && is_table(file);
}

std::vector<db::Operator> operators_in(const Coverage& coverage) {
  std::map<std::string, std::string> sources;
  for (const auto& [family, arch] : coverage) {
    for (const auto& [name, text] : sources_to_store(family.op)) sources.emplace(name, text);
  }
  std::vector<db::Operator> operators;
  operators.reserve(sources.size());
  for (const auto& [name, text] : sources) operators.push_back({name, text});
  return operators;
}

db::Table chosen_table(const Flags& flags, const Form& form) {
  Filter filter(flags);
  std::set<int> archs = flags.arch ? chosen_archs(flags) : std::set<int>{};
  std::set<Problem> families = named_families(flags);
  if (!flags.workloads.empty()) filter.narrow_to(families);
  const bool needs_winners = archs.empty() || families.empty();

  const std::filesystem::path file = database_path(flags);
  std::error_code ignored;
  const bool has_file = flags.db || needs_winners || std::filesystem::exists(file, ignored);
  db::Table source = has_file ? read_table(file) : db::Table{};
  if (has_file && is_conversion(flags, file)) {
    if (form.has_code && std::ranges::any_of(source.cubins, is_foreign))
      source.cubins = refreshed_cubins(file, source);
    return source;
  }

  const Loans loans = chosen_loans(flags, families, source);
  db::Table table{.winners = filter.pick(source.winners),
                  .predictors = loans.with_lenders(filter.pick(source.predictors))};
  Coverage coverage = untuned_coverage(source);
  // What was never tuned names no model, so --device lets it pass with those of its architecture.
  std::set<Device> models;
  for (const db::Winner& winner : table.winners) models.insert(winner.device);
  for (const db::Predictor& predictor : table.predictors) models.insert(predictor.device);
  std::erase_if(coverage, [&](const auto& covered) {
    return !filter.passes({}, covered.first) &&
           std::ranges::none_of(models, [&](const Device& model) {
             return model.arch == covered.second && filter.passes(model, covered.first);
           });
  });
  coverage.insert(loans.borrowers.begin(), loans.borrowers.end());
  Catalog stored;
  add_to_catalog(stored, file, std::move(source));
  if (models.empty() && coverage.empty() && needs_winners) {
    fail(REDUX_ERROR_BAD_TABLE,
         "{}: has no {}winners; tune some, or export the built-in rule with --arch, --ops and "
         "--dtypes",
         file.string(), stored.series().empty() ? "" : "such ");
  }
  for (const db::Winner& winner : table.winners) {
    families.insert(from_record(winner.problem).value().family());
    archs.insert(winner.device.arch);
  }
  for (const db::Predictor& predictor : table.predictors) {
    families.insert(from_record(predictor.family).value());
    archs.insert(predictor.device.arch);
  }
  for (const Problem& family : families) {
    for (const int arch : archs) coverage.emplace(family, arch);
  }
  table.operators = operators_in(coverage);
  if (form.has_code) table.cubins = cubins_for(required_kernels(table, coverage), stored);
  return table;
}

}  // namespace

ExitStatus export_command(const Flags& flags) {
  defer_interrupts();
  const Form& form = chosen_form(flags);
  refuse_output_over_input(flags);
  const db::Table table = chosen_table(flags, form);
  const std::string bytes = form.write(table);
  check_interrupt();
  replace_file(*flags.output, bytes, Durability::stays_whole);
  print_receipt({*flags.output, bytes.size(), table.winners.size(),
                 form.name == ".csv" ? 0 : table.predictors.size(),
                 std::span(table.cubins).first(form.has_code ? table.cubins.size() : 0)},
                flags.json);
  return done;
}

}  // namespace redux::tuner
