// What the benchmarks' command lines share.
#pragma once

#include <cuda_runtime_api.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <vector>

namespace bench {

using Names = std::vector<std::string>;

template <class Rows>
CLI::IsMember one_of(const Rows& rows) {
  Names names = {"every"};
  for (const auto& row : rows) names.emplace_back(row.name);
  return CLI::IsMember(names);
}

template <class Rows>
auto chosen(const Rows& rows, const Names& names) {
  std::vector<typename Rows::value_type> picked;
  std::ranges::copy_if(rows, std::back_inserter(picked), [&](const auto& row) {
    return std::ranges::any_of(
        names, [&](const auto& name) { return name == "every" || name == row.name; });
  });
  return picked;
}

// Parses the flags, and calls `run` if there is a GPU. Gives the exit status.
inline int run_app(CLI::App& app, int argc, char** argv, const std::function<void()>& run) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::fprintf(stderr, "%s: no NVIDIA driver or GPU was found; check nvidia-smi\n",
                 app.get_name().c_str());
    return 3;
  }
  run();
  return 0;
}

}  // namespace bench
