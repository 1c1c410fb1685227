// redux-bench: times the public API beside CUB or cuBLAS, and checks every answer.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "bench/app.hpp"
#include "bench/comparison.hpp"
#include "bench/contenders.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

struct Settings {
  Names ops = {"sum"};
  Names dtypes = {"f32"};
  Names methods = {"every"};
  std::vector<double> sizes = {1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  std::vector<int> offsets = {0};
  std::string input = "cold";
  std::string peer = "cub";
  std::string op_file;
  bool exact = false;
  bool wide = false;
  int samples = 21;
  bool json = false;
};

void declare(CLI::App& app, Settings& settings) {
  app.option_defaults()->delimiter(',')->always_capture_default();
  app.add_option("--ops", settings.ops)->check(one_of(operators));
  app.add_option("--dtypes", settings.dtypes)->check(one_of(types));
  app.add_option("--methods", settings.methods)->check(one_of(methods));
  app.add_option("--sizes", settings.sizes, "Elements")->check(CLI::Range(1.0, 2e9));
  app.add_option("--offsets", settings.offsets, "Elements from an aligned address")
      ->check(CLI::Range(0, 31));
  app.add_option("--input", settings.input)->check(CLI::IsMember({"cold", "produced"}));
  app.add_option("--peer", settings.peer)->check(CLI::IsMember({"cub", "cublas"}));
  app.add_option("--op-file", settings.op_file,
                 "An operator of your own, to run in the place of --ops")
      ->check(CLI::ExistingFile);
  CLI::Option* exact =
      app.add_flag("--exact", settings.exact, "Mode exact, beside the peer's ordinary sum");
  app.add_flag("--wide", settings.wide, "Floats of every exponent; the answers are not compared")
      ->needs(exact);
  app.add_option("--samples", settings.samples)->check(CLI::PositiveNumber);
  app.add_flag("--json", settings.json, "Print the result as JSON");
  app.footer(
      "Examples:\n  redux-bench --ops sum,argmax --dtypes f32,f16\n"
      "  redux-bench --sizes 1.6e7 --input produced --methods cold,after-kernel");
}

// One method at every size.
Json measure_series(Comparison& comparison, Case job, const Method& method,
                    const Settings& settings) {
  Json points = Json::array();
  double log_speedups = 0;
  for (const double size : settings.sizes) {
    job.size = std::llround(size);
    const Times times = comparison.compare(job, method, settings.samples);
    log_speedups += std::log(times.peer_us / times.redux_us);
    points.push_back(
        {{"size", job.size}, {"redux_us", times.redux_us}, {"peer_us", times.peer_us}});
  }
  return {{"op", job.operation.name},
          {"dtype", job.type.name},
          {"offset", job.offset},
          {"input_state", settings.input},
          {"method", method.name},
          {"points", points},
          {"speedup", std::exp(log_speedups / double(points.size()))}};
}

void print_series(const Json& series) {
  const std::string offset = series["offset"] == 0 ? "" : " +" + series["offset"].dump();
  const std::string title =
      fmt::format("{} {}{} {}", series["op"].get<std::string>(), series["dtype"].get<std::string>(),
                  offset, series["method"].get<std::string>());
  std::string ours = fmt::format("{:<30} redux", title);
  std::string theirs = fmt::format("{:<30} peer ", "");
  for (const Json& point : series["points"]) {
    ours += fmt::format("{:9.2f}", point["redux_us"].get<double>());
    theirs += fmt::format("{:9.2f}", point["peer_us"].get<double>());
  }
  fmt::print("{}{:8.3f}x\n{}\n", ours, series["speedup"].get<double>(), theirs);
}

std::vector<Case> chosen_cases(const Settings& settings) {
  std::optional<Op> user_op;
  if (!settings.op_file.empty()) {
    std::ifstream file(settings.op_file);
    user_op = redux::define_operator({std::istreambuf_iterator<char>(file), {}}, settings.op_file);
  }
  const bool is_blas = settings.peer == "cublas";
  std::vector<Case> cases;
  for (const Type& type : chosen(types, settings.dtypes)) {
    for (const Operator& operation : chosen(operators, settings.ops)) {
      const bool has_peer =
          (operation.input == Dtype::automatic || operation.input == type.dtype) &&
          (!is_blas || operation.is_in_blas);
      if (!has_peer) continue;
      for (const int offset : settings.offsets) {
        cases.push_back({operation, type, std::uint64_t(std::ranges::max(settings.sizes)), offset,
                         settings.input == "produced", settings.exact, settings.wide, is_blas,
                         user_op});
      }
    }
  }
  if (cases.empty()) {
    throw std::runtime_error(
        "no peer is built for those; the bitwise operators have i32, and those that CUB has no "
        "call for have f32");
  }
  return cases;
}

void run(const Settings& settings) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));
  const std::vector<Case> cases = chosen_cases(settings);
  const std::string peer = settings.peer == "cub" ? "CUB " + cub_version() : "cuBLAS";
  Comparison comparison(std::ranges::max(cases, {}, &Case::stride).stride());
  if (!settings.json) {
    fmt::print("{} and {}: us a call, and the peer's time over ours as a geometric mean\n{:36}",
               gpu.name, peer, "");
    for (const double size : settings.sizes) fmt::print("{:9.3g}", size);
    fmt::print("\n");
  }
  Json all = Json::array();
  for (const Case& job : cases) {
    for (const Method& method : chosen(methods, settings.methods)) {
      all.push_back(measure_series(comparison, job, method, settings));
      if (!settings.json) print_series(all.back());
    }
  }
  if (settings.json) {
    fmt::print("{}\n", Json{{"device", gpu.name}, {"peer", peer}, {"series", all}}.dump(2));
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Settings settings;
  CLI::App app(
      "Times redux beside CUB or cuBLAS on GPU 0, with the winners in $REDUX_DB or the "
      "default database.",
      "redux-bench");
  bench::declare(app, settings);
  return bench::run_app(app, argc, argv, [&] { bench::run(settings); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-bench: %s\n", error.what());
  return 1;
}
