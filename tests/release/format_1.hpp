// The files in format-1/, and the problems that they hold.
#pragma once

#include <redux/redux.hpp>
#include <string>
#include <vector>

#include "db/database.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::test::format_1 {

// Under REDUX_REPOSITORY, or else the working folder.
inline std::string file(const std::string& name) {
  return core::environment("REDUX_REPOSITORY").value_or(".") + "/tests/release/format-1/" + name;
}

// Every input has `size` elements. Rows, columns and segments give `runs` results.
constexpr std::size_t size = 100'000;
constexpr std::size_t runs = 100;
constexpr std::size_t run_length = size / runs;

// A sum of floats.
inline Op own_operator() {
  const db::Table table = db::Database(file("app.redux"), db::Access::read).table();
  return define_operator(table.operators.at(0).source);
}

// One for each winner. `offsets` are those of the segments, which a plan can do without.
inline std::vector<Problem> problems(const int* offsets = nullptr) {
  std::vector<Problem> all = {{Op::sum, Dtype::f32, size, Mode::exact}};
  for (const Mode mode : {Mode::repeatable, Mode::fast}) {
    all.insert(all.end(), {{Op::sum, Dtype::f32, size, mode},
                           {own_operator(), Dtype::f32, size, mode},
                           {Op::argmax, Dtype::f32, size, mode, InputState::produced},
                           {Op::sum, Dtype::f32, rows(runs, run_length), mode},
                           {Op::sum, Dtype::f32, columns(run_length, runs), mode},
                           {Op::sum, Dtype::f32, segments(offsets, runs, size), mode}});
  }
  return all;
}

}  // namespace redux::test::format_1
