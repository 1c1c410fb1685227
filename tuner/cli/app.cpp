#include "tuner/cli/app.hpp"

#include <CLI/CLI.hpp>
#include <map>

#include "runtime/src/select/policy.hpp"

namespace redux::tuner {
namespace {

// Over as many lines as the help's column needs.
std::string wrapped_names(const auto& rows) {
  std::string names = list_names(rows);
  for (std::size_t at = 0; (at = names.find(' ', at + 55)) != std::string::npos;) names[at] = '\n';
  return names;
}

// Declares the flags of one command.
class Command {
 public:
  Command(CLI::App& app, Flags& flags, const std::string& examples) : app_(app), flags_(flags) {
    app.footer("Examples:\n" + examples);
    app.add_flag("--json", flags.json, "Print the result as JSON");
  }

  // Values stay text here, so that our own parsers can name the cause and the fix.
  CLI::Option* option(const std::string& name, Flag Flags::*flag, const std::string& value,
                      const std::string& help) {
    const auto store = [&slot = flags_.*flag](const std::string& text) { slot = text; };
    return app_.add_option_function<std::string>(name, store, help)->type_name(value);
  }

  CLI::Option* toggle(const std::string& name, bool Flags::*flag, const std::string& help) {
    return app_.add_flag(name, flags_.*flag, help);
  }

  CLI::Option* files(const std::string& help) {
    return app_.add_option("FILE", flags_.files, help)->required()->type_name("");
  }

  CLI::Option* database(const std::string& what = "The database") {
    return option("--db", &Flags::db, "FILE",
                  what + " [$REDUX_DB, else ~/.local/share/redux/redux.db]");
  }

  // In place of the flags that name problems, which must be declared by now.
  void workload(const std::string& help) {
    CLI::Option* list = app_.add_option("--workload", flags_.workloads, help)->type_name("CSV");
    for (const char* name :
         {"--op", "--dtype", "--size", "--shape", "--axis", "--segments", "--layouts"}) {
      if (CLI::Option* other = app_.get_option_no_throw(name)) list->excludes(other);
    }
  }

  void sizes(const std::string& usual) {
    option("--sizes,--size", &Flags::sizes, "LIST",
           fmt::format("Sizes (1000, 1e6, 2^20, 4k, 1Mi) and ranges (A..B, A..B:x2) [{}]", usual));
  }

  void shapes() {
    option("--shapes,--shape", &Flags::shapes, "LIST",
           "Arrays to reduce along some axes, such as 4096x1024;\nor list, each or keys, and then "
           "COUNT:TOTAL:LENGTHS");
    option("--axis", &Flags::axis, "LIST",
           "The axes to reduce, such as 0,2,3; -1 is the last [-1]");
    option("--segments", &Flags::segments, "LIST",
           "COUNT:TOTAL:LENGTHS, where the lengths are one of\n" + list_names(length_kinds) +
               " [uniform].\nFor segments of rows, TOTAL is ROWSxWIDTH");
  }

  void layouts(const std::string& usual) {
    option("--layouts", &Flags::layouts, "LIST",
           fmt::format("{}, or every [{}]", list_names(core::layouts), usual));
  }

  void timeout() {
    option("--timeout", &Flags::timeout, "TIME", "When a kernel counts as hung [10s]");
  }

  void own_operators() {
    app_.add_option("--op-file", flags_.op_files, "An operator of your own, as CUDA source")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app_.add_option("--map", flags_.maps, "A map, as in 'sum f32 of a * b; a: f16; b: f16'")
        ->type_name("TEXT")
        ->allow_extra_args(false);
  }

  void families(const std::string& default_ops, const std::string& default_dtypes) {
    option("--ops,--op", &Flags::ops, "LIST",
           fmt::format("{}, or every;\nnansum and the like skip NaN [{}]", wrapped_names(ops),
                       default_ops));
    own_operators();
    option("--dtypes,--dtype", &Flags::dtypes, "LIST",
           fmt::format("{}, or every;\nf32:f64 names a wider accumulator [{}]",
                       wrapped_names(dtypes), default_dtypes));
  }

  void mode_and_input(const std::string& mode_help, const std::string& input_help) {
    option("--mode", &Flags::mode, "NAME", list_names(modes) + mode_help);
    option("--input", &Flags::input, "NAME",
           "Where the data is: " + list_names(input_states) + input_help);
  }

  void space() {
    option("--effort", &Flags::effort, "NAME", list_names(efforts) + " [normal]");
    option("--block-sizes", &Flags::block_sizes, "LIST",
           "Only these: multiples of 32, from 64 to 1024");
    option("--elements-per-thread", &Flags::elements_per_thread, "LIST",
           "Only these, from one tile");
    option("--unrolls", &Flags::unrolls, "LIST", "Only these: loads in flight, from 1 to 8");
    option("--strategies", &Flags::strategies, "LIST",
           "Only these: " + wrapped_names(strategies()));
  }

 private:
  CLI::App& app_;
  Flags& flags_;
};

void declare_tune(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune --device 0 --sizes 1e3..1e9
  redux-tune --ops max,argmax --dtypes f16,bf16 --sizes 2^10..2^30:x4
  redux-tune --dtypes f32 --sizes 1.6e7 --input produced --budget 20s
  redux-tune --dtypes f16 --shapes 4096x1024,32x50257 --axis 1 --segments 1e6:1e8:power_law
  redux-tune --device all --workload calls.csv
  redux-tune --survey)");
  command.option("--device", &Flags::device, "LIST", "The GPUs to tune, or all [0]");
  command.sizes("1e3..1e9");
  command.shapes();
  command.families("sum", "f32,f64,f16,i32");
  command.mode_and_input("; a run stores the first two together [repeatable]", " [cold]");
  command.workload("Tune the problems in these files, as REDUX_RECORD writes them");
  command.option("--shard", &Flags::shard, "I/N",
                 "Only the I-th of N even shares, counting from 1");
  command.toggle("--dry-run", &Flags::dry_run, "Only print the problems; it needs no GPU");
  command.database();
  command.option("--budget", &Flags::budget, "TIME",
                 "Fit the run into this time, such as 60s or 5m");
  command.space();
  command.toggle("--retime", &Flags::retime, "Measure again what the database already has");
  command.option("--random", &Flags::random, "N",
                 "Also race N random configs, to check the search");
  command.option("--seed", &Flags::seed, "N", "The seed of --random [0]");
  command.timeout();
  CLI::Option* portfolio = command.toggle("--portfolio", &Flags::portfolio,
                                          "Only the kernels that the problem's predictor has");
  CLI::Option* survey = command.toggle(
      "--survey", &Flags::survey,
      "Fit predictors for the shapes that you have not tuned, within 5 minutes.\n--ops, --dtypes "
      "and --layouts pick other families than the usual ones");
  command
      .option("--layouts", &Flags::layouts, "LIST",
              "Of a survey: flat, rows, columns, segments [every]")
      ->needs(survey);
  for (const char* name :
       {"--block-sizes", "--elements-per-thread", "--unrolls", "--strategies", "--random"}) {
    portfolio->excludes(name);
    survey->excludes(name);
  }
  for (const char* name : {"--sizes", "--shapes", "--axis", "--segments", "--workload", "--op-file",
                           "--map", "--mode", "--input", "--seed", "--portfolio"}) {
    survey->excludes(name);
  }
}

void declare_devices(CLI::App& app, Flags& flags) {
  const Command command(app, flags, "  redux-tune devices\n  redux-tune devices --json");
}

void declare_filtered_source(Command& command) {
  CLI::Option* database = command.database("A database, a table or JSON");
  command.toggle("--shipped", &Flags::shipped, "The winners that come with redux")
      ->excludes(database);
  command.option("--device", &Flags::device, "N|NAME",
                 "Only this GPU's model, or models so named [every]");
  command.families("every", "every");
  command.layouts("every");
  command.mode_and_input(", or every [every]", ", or every [every]");
}

void declare_show(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune show
  redux-tune show --db tuned.db --device H100 --dtypes f32 --mode repeatable
  redux-tune show --shipped)");
  declare_filtered_source(command);
}

void declare_explain(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune explain --op sum --dtype f32 --size 3e6
  redux-tune explain --op argmax --dtype f16 --shape 8x50257 --db tuned.db --device H100
  redux-tune explain --workload calls.csv --db h100.redux --arch sm_80 --no-compile)");
  command.option("--op", &Flags::ops, "NAME", wrapped_names(ops) + " [sum]");
  command.own_operators();
  command.option("--dtype", &Flags::dtypes, "NAME", wrapped_names(dtypes) + " [f32]");
  command.option("--size", &Flags::sizes, "SIZE", "The number of elements");
  command.shapes();
  command.workload("Explain the problems in these files");
  command.mode_and_input(" [repeatable]", " [cold]");
  command.database("A database, a table or JSON");
  CLI::Option* device =
      command.option("--device", &Flags::device, "N|NAME", "A GPU here, or a tuned model [0]");
  command.option("--arch", &Flags::arch, "ARCH", "An untuned GPU of this architecture")
      ->excludes(device);
  command.toggle("--no-compile", &Flags::no_compile,
                 "As where there is no NVRTC; a hole is a failure");
  command.toggle("--isolated", &Flags::isolated, "With no source but --db");
  command.option("--demand", &Flags::demand, "NAME",
                 "The worst match to accept: " + list_names(demands) + " [any]");
}

void declare_compile(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune compile --arch sm_90
  redux-tune compile --arch sm_80,sm_90 --dtypes f32 --effort quick)");
  command.option("--arch", &Flags::arch, "LIST", "The architectures, such as sm_90")->required();
  command.families("sum", "f32,f64,f16,i32");
  command.option("--mode", &Flags::mode, "NAME", list_names(modes) + " [repeatable]");
  command.layouts("flat");
  command.space();
}

void declare_export(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune export -o h100.redux
  redux-tune export --db tuned.db --device H100 --ops sum --arch sm_80,sm_89 -o table.cpp
  redux-tune export --db tuned.db -o winners.json)");
  command
      .option("-o,--output", &Flags::output, "FILE",
              "Its extension picks the form: .redux, .cpp, .json or .csv")
      ->required();
  command.database("A database, a table or JSON");
  command.option("--device", &Flags::device, "N|NAME",
                 "Only this GPU's model, or models so named [every]");
  command.families("every", "every");
  command.option("--mode", &Flags::mode, "NAME", list_names(modes) + ", or every [every]");
  command.layouts("those that were tuned; with --arch or a borrowed predictor, flat too");
  command.workload("Only the operators and dtypes in these files, tuned or not");
  command.option("--arch", &Flags::arch, "LIST",
                 "Add kernels for untuned GPUs of these, such as sm_80");
}

void declare_import(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune import task-*.db --db tuned.db
  redux-tune import pins.json --replace)");
  command.files("Databases, tables and JSON");
  command.database();
  command.toggle("--replace", &Flags::replace,
                 "Let the files' winners replace even better or pinned ones");
}

void declare_refresh(CLI::App& app, Flags& flags) {
  Command command(app, flags, "  redux-tune refresh app.redux\n  redux-tune refresh table.cpp");
  command.files("A table, its .cpp form or a database")->expected(1)->allow_extra_args(false);
}

void declare_verify(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune verify h100.redux
  redux-tune verify winners.json --device 1 --dtypes f32)");
  command.files("A table, a database or JSON")->expected(1)->allow_extra_args(false);
  command.option("--device", &Flags::device, "N", "The GPU to use [0]");
  command.families("every", "every");
  command.layouts("every");
  command.mode_and_input(", or every [every]", ", or every [every]");
  command.timeout();
}

void declare_report(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune report -o report.html
  redux-tune report --db tuned.db --device H100 --ops sum,argmax -o h100.html
  redux-tune report --shipped -o shipped.html)");
  command
      .option("-o,--output", &Flags::output, "FILE", "The page: one .html file that opens offline")
      ->required();
  declare_filtered_source(command);
}

void declare_ladder(CLI::App& app, Flags& flags) {
  Command command(app, flags, R"(  redux-tune ladder
  redux-tune ladder --device 0 --sizes 1e6,2^24 --db tuned.db)");
  command.option("--device", &Flags::device, "N", "The GPU to use [0]");
  command.sizes("1e3..1e9:x10");
  command.database("The winners to compare with, and where the times go");
  command.timeout();
}

struct Subcommand {
  const char* name;
  const char* help;
  void (*declare)(CLI::App&, Flags&);
  ExitStatus (*run)(const Flags&);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"devices", "List the GPUs", declare_devices, devices_command},
    {"show", "List the stored winners and predictors", declare_show, show_command},
    {"explain", "Say what the runtime would choose for a problem, and why", declare_explain,
     explain_command},
    {"compile", "Compile the search space into the cache, with no GPU", declare_compile,
     compile_command},
    {"export", "Write the winners as a table, a source file, JSON or CSV", declare_export,
     export_command},
    {"import", "Merge databases, tables and JSON into a database", declare_import, import_command},
    {"refresh", "Compile a file's kernels again after an upgrade, with no GPU", declare_refresh,
     refresh_command},
    {"verify", "Check and time a file's winners on a GPU", declare_verify, verify_command},
    {"report", "Chart the winners and trials as a web page, with no GPU", declare_report,
     report_command},
    {"ladder", "Time the textbook kernels, step by step, beside the tuned winner", declare_ladder,
     ladder_command},
});

// A flag before a command is the tuner's; it may stay only if the command has it too.
void refuse_stray_flags(const CLI::App& app, const CLI::App& command) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && !command.get_option_no_throw(option->get_name())) {
      refuse("{0} is not a flag of `{1}`; see `redux-tune {1} --help`", option->get_name(),
             command.get_name());
    }
  }
}

}  // namespace

ExitStatus run_app(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app(
      "Finds the fastest CUDA reduction kernels for a GPU, and stores them for libredux.\n"
      "With no subcommand, it tunes.",
      "redux-tune");
  app.set_version_flag("--version", REDUX_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  declare_tune(app, flags);
  for (const Subcommand& subcommand : subcommands) {
    subcommand.declare(*app.add_subcommand(subcommand.name, subcommand.help), flags);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    refuse("{}; see `redux-tune {}--help`", error.what(),
           chosen.empty() ? "" : chosen[0]->get_name() + " ");
  }
  for (const Subcommand& subcommand : subcommands) {
    if (!app.got_subcommand(subcommand.name)) continue;
    refuse_stray_flags(app, *app.get_subcommand(subcommand.name));
    return subcommand.run(flags);
  }
  return flags.survey ? survey_command(flags) : tune_command(flags);
}

}  // namespace redux::tuner
