// redux-open-table FILE: times the opening of a table, and says how much memory that took.
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>
#include <redux/redux.hpp>

namespace {

double peak_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return double(usage.ru_maxrss) / 1024;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("name one table");
  const double mib_before = peak_mib();
  const auto start = std::chrono::steady_clock::now();
  const redux::Library library({argv[1]}, {.isolated = true});
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  fmt::print("{:.1f} ms, {:.1f} MiB at the peak\n", time.count(), peak_mib() - mib_before);
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-open-table: %s\n", error.what());
  return 1;
}
