// redux-bench-shapes: times rows, columns and segments beside our flat sum and CUB.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bench/app.hpp"
#include "bench/shapes/comparison.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::uint64_t> usual_lengths() {
  std::vector<std::uint64_t> lengths = {3, 7, 100, 1000, 4097, 50257};
  for (int bits = 1; bits <= 24; ++bits) lengths.push_back(std::uint64_t{1} << bits);
  std::ranges::sort(lengths);
  return lengths;
}

struct Settings {
  Names ops = {"sum", "argmax"};
  Names dtypes = {"f32", "f16"};
  Names layouts = {"every"};
  Names methods = {"cold"};
  std::uint64_t size = 1 << 26;
  std::vector<std::uint64_t> lengths = usual_lengths();
  int samples = 11;
  bool json = false;
};

void declare(CLI::App& app, Settings& settings) {
  app.option_defaults()->delimiter(',')->always_capture_default();
  app.add_option("--ops", settings.ops)->check(CLI::IsMember({"sum", "argmax"}));
  app.add_option("--dtypes", settings.dtypes)->check(CLI::IsMember({"f32", "f16"}));
  app.add_option("--layouts", settings.layouts)->check(one_of(layouts));
  app.add_option("--methods", settings.methods)
      ->check(CLI::IsMember({"cold", "after-kernel", "stream", "graph"}));
  app.add_option("--size", settings.size, "Elements")->check(CLI::Range(1, 1 << 30));
  app.add_option("--lengths", settings.lengths, "Of each row, column or segment")
      ->check(CLI::PositiveNumber);
  app.add_option("--samples", settings.samples)->check(CLI::PositiveNumber);
  app.add_flag("--json", settings.json, "Print the result as JSON");
  app.footer(
      "Examples:\n  redux-bench-shapes --layouts segments\n"
      "  redux-bench-shapes --layouts rows --size 24576 --lengths 768 --methods graph");
}

std::vector<ShapedCase> chosen_cases(const Settings& settings) {
  std::vector<ShapedCase> cases;
  for (const LayoutName& kind : chosen(layouts, settings.layouts)) {
    for (const std::uint64_t length : settings.lengths) {
      if (length <= settings.size) cases.push_back(equal_runs(kind, settings.size, length));
    }
    if (kind.layout == Layout::segments)
      std::ranges::move(ragged_segments(settings.size), std::back_inserter(cases));
  }
  return cases;
}

void print_line(const Json& point) {
  const auto text = [&](const char* key) { return point[key].get<std::string>(); };
  const Json& cub = point["cub_us"];
  fmt::print("{:7}{:4}{:13}{:9}{:>12}{:10.2f}{:7.1f}%{}\n", text("op"), text("dtype"),
             text("method"), text("layout"), text("lengths"), point["redux_us"].get<double>(),
             100 * point["rate"].get<double>(),
             cub.is_null() ? "" : fmt::format("{:10.2f} {}", cub.get<double>(), text("cub_route")));
}

void run(const Settings& settings) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));
  const std::vector<ShapedCase> cases = chosen_cases(settings);
  if (!settings.json)
    fmt::print("{}: us a call, its rate as a share of the flat sum's, and the us of CUB {}\n",
               gpu.name, cub_version());
  Json points = Json::array();
  for (const Type& type : chosen(types, settings.dtypes)) {
    ShapedComparison comparison(type, settings.size);
    for (const Operator& operation : chosen(operators, settings.ops)) {
      for (const Method& method : chosen(methods, settings.methods)) {
        for (const ShapedCase& job : cases) {
          const auto [time, bytes, rate, cub, route] =
              comparison.compare(operation.op, job, method, settings.samples);
          points.push_back({{"op", operation.name},
                            {"dtype", type.name},
                            {"method", method.name},
                            {"layout", job.kind.name},
                            {"lengths", job.lengths},
                            {"outputs", job.outputs},
                            {"size", job.size},
                            {"bytes", bytes},
                            {"redux_us", time},
                            {"rate", rate},
                            {"cub_us", cub ? Json(*cub) : Json()},
                            {"cub_route", route}});
          if (!settings.json) print_line(points.back());
        }
      }
    }
  }
  if (settings.json)
    fmt::print("{}\n",
               Json{{"device", gpu.name}, {"cub", cub_version()}, {"points", points}}.dump(2));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Settings settings;
  CLI::App app(
      "Times rows, columns and segments on GPU 0, with the winners in $REDUX_DB or the default "
      "database.",
      "redux-bench-shapes");
  bench::declare(app, settings);
  return bench::run_app(app, argc, argv, [&] { bench::run(settings); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-bench-shapes: %s\n", error.what());
  return 1;
}
