#include "tests/fuzz/samples.hpp"

#include <algorithm>

#include "db/database.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "tests/fuzz/reader.hpp"

namespace redux::fuzz {

const std::vector<core::Problem>& sample_problems() {
  using enum core::Layout;
  const auto problem = [](core::Op op, core::Dtype dtype, core::Mode mode,
                          const core::Shape& shape) {
    return core::resolve({op, dtype, REDUX_DTYPE_AUTO, mode, REDUX_INPUT_COLD, shape});
  };
  static const std::vector<core::Problem> problems = {
      problem(REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_MODE_FAST, 1000),
      problem(REDUX_OP_SUM, REDUX_DTYPE_F64, REDUX_MODE_EXACT, 1'000'000'000),
      problem(REDUX_OP_ARGMAX, REDUX_DTYPE_F16, REDUX_MODE_REPEATABLE, {rows, 4096, 1024}),
      problem(REDUX_OP_MAX, REDUX_DTYPE_I8, REDUX_MODE_REPEATABLE, {rows, 100'000, 3}),
      problem(REDUX_OP_MEAN, REDUX_DTYPE_F32, REDUX_MODE_REPEATABLE, {columns, 8, 128, 768}),
      problem(REDUX_OP_MIN, REDUX_DTYPE_F64, REDUX_MODE_REPEATABLE, {columns, 1, 4, 5000}),
      problem(REDUX_OP_SUM, REDUX_DTYPE_I32, REDUX_MODE_REPEATABLE, {segments, 1000, 1'000'000})};
  return problems;
}

core::Device sample_device() { return {"H100", 90, 132, 50 << 20, 80, 3352}; }

db::Table sample_table() {
  db::Table table{{},
                  {{"kernel", 90, 13, "hash", 1, {1, 2, 3}}},
                  {{"user_0123456789abcdef", "struct Operator {\n};"}}};
  for (const core::Problem& problem : sample_problems()) {
    table.winners.push_back({sample_device(),
                             core::to_record(problem),
                             core::to_json(core::built_in_rule(problem, sample_device())),
                             {"hash", 13000, 13000, "test"},
                             db::Timing{5, 0.01}});
  }
  std::ranges::sort(table.winners, {}, &db::Winner::key);
  return table;
}

bool is_same(const db::Table& a, const db::Table& b) {
  return a.winners == b.winners && a.cubins == b.cubins && a.operators == b.operators &&
         a.predictors == b.predictors;
}

void check_launchable(const core::Config& config, const core::Problem& problem, int sm_count) {
  const core::Geometry launch = core::geometry(config, {problem}, sm_count);
  require(launch.blocks >= 1 && launch.blocks <= std::max<std::uint64_t>(launch.tiles, 1),
          "a launch has blocks, and a tile for each");
  require(launch.scratch_bytes <= kernel::partials_bytes, "the partials fit in a workspace");
}

void check_storable(const db::Table& table) {
  const std::string image = db::table_image(table);
  require(is_same(db::Database("again.redux", image).table(), table),
          "the records read back from a table");
}

}  // namespace redux::fuzz
