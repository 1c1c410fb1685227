#include "tuner/parse/workload.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "tuner/parse/csv.hpp"
#include "tuner/parse/shapes.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {
namespace {

// In the order that a file with no header has.
enum class Column { op, dtype, size, accumulator, mode, input, shape, axis, segments };
constexpr std::size_t column_count = 9;

constexpr auto column_names = std::to_array<Named<Column>>({
    {Column::op, "op"},
    {Column::op, "ops"},
    {Column::op, "operator"},
    {Column::op, "operation"},
    {Column::dtype, "dtype"},
    {Column::dtype, "dtypes"},
    {Column::dtype, "type"},
    {Column::dtype, "datatype"},
    {Column::size, "size"},
    {Column::size, "sizes"},
    {Column::size, "n"},
    {Column::size, "elements"},
    {Column::accumulator, "accumulator"},
    {Column::mode, "mode"},
    {Column::input, "input"},
    {Column::input, "inputstate"},
    {Column::shape, "shape"},
    {Column::shape, "shapes"},
    {Column::axis, "axis"},
    {Column::axis, "axes"},
    {Column::axis, "dim"},
    {Column::segments, "segments"},
});

std::optional<Column> column_named(std::string_view heading) {
  std::string name = lower_case(heading);
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return id_named(column_names, name);
}

// It takes more to tell a header from a comment's prose.
bool is_header(const CsvRow& row) {
  const auto is_heading = [](const std::string& cell) { return column_named(cell).has_value(); };
  return std::ranges::count_if(row.cells, is_heading) >= (row.is_comment ? 3 : 2);
}

// Two of an operator, a dtype and a number, so that neither a title nor a misspelt row is mistaken.
bool is_problem(const CsvRow& row) {
  const auto has = [&](auto is_kind) { return int(std::ranges::any_of(row.cells, is_kind)); };
  return has([](const std::string& cell) { return op_named(lower_case(cell)).has_value(); }) +
             has([](const std::string& cell) { return dtype_named(cell).has_value(); }) +
             has([](const std::string& cell) {
               return std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
             }) >=
         2;
}

bool starts_table(const CsvRow& row) { return is_header(row) || is_problem(row); }

class RowReader {
 public:
  RowReader(char separator, Mode mode, InputState input)
      : separator_(separator), mode_(mode), input_(input) {
    for (std::size_t i = 0; i < column_count; ++i) places_[Column(i)] = i;
  }

  // Files that were joined have a header each.
  void read(const CsvRow& row) {
    if (row.is_comment) {
      if (is_header(row)) commented_header_ = row.cells;
      return;
    }
    if (row.has_open_quote) refuse("a quote is never closed");
    for (const std::string& cell : row.cells) {
      if (cell.find('\n') != std::string::npos && CsvRows(cell, separator_).find(is_problem)) {
        refuse("a quote runs on over the rows below; close it");
      }
    }
    is_header(row) ? read_header(row.cells) : read_problem(row.cells);
  }

  Workload workload() const {
    return {{problems_.begin(), problems_.end()}, {ignored_.begin(), ignored_.end()}};
  }

 private:
  using Cells = std::vector<std::string>;

  void read_header(const Cells& cells) {
    commented_header_.reset();
    places_.clear();
    width_ = cells.size();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::optional<Column> column = column_named(cells[i]);
      if (!column && !cells[i].empty()) ignored_.insert(cells[i]);
      enforce(limits::list_items, ignored_.size());
      if (column && !places_.emplace(*column, i).second) {
        refuse("the columns '{}' and '{}' mean the same; keep one", cells[places_[*column]],
               cells[i]);
      }
    }
    for (const Column column : {Column::op, Column::dtype, Column::size}) {
      const bool has_shapes = places_.contains(Column::shape) || places_.contains(Column::segments);
      if (column == Column::size && has_shapes) continue;
      if (!places_.contains(column)) refuse("the header has no column named {}", name_of(column));
    }
  }

  void read_problem(const Cells& cells) {
    for (const Problem& problem : problems_under_any_header(cells)) {
      problems_.insert(problem);
      enforce(limits::workload_entries, ++entries_);
    }
    enforce(limits::run_problems, problems_.size());
  }

  // A header starts with '#' if that heads the rows' numbers, or if NumPy wrote it. But one may
  // also have been commented out, so it counts only once a row makes no sense without it.
  std::vector<Problem> problems_under_any_header(const Cells& cells) try {
    return problems_in(cells);
  } catch (const Error&) {
    if (!commented_header_) throw;
    read_header(Cells(*commented_header_));
    return problems_in(cells);
  }

  std::vector<Problem> problems_in(const Cells& cells) const {
    refuse_if_shifted(cells);
    const DtypeChoice type = parse(cells, Column::dtype, parse_dtype);
    const DtypeChoice wide = parse(cells, Column::accumulator, parse_dtype, {{type.accumulator}});
    if (type.accumulator != REDUX_DTYPE_AUTO && type.accumulator != wide.dtype) {
      refuse("the dtype and the accumulator name different accumulators; keep one");
    }
    const Problem family = resolve({parse(cells, Column::op, parse_op), type.dtype, wide.dtype,
                                    parse(cells, Column::mode, parse_mode, {mode_}),
                                    parse(cells, Column::input, parse_input_state, {input_})});
    std::vector<Problem> problems;
    for (const Shape& shape : shapes_in(cells)) problems.push_back(resolve(family.at(shape)));
    return problems;
  }

  std::vector<Shape> shapes_in(const Cells& cells) const {
    const auto sizes = [&] {
      return parse(cells, Column::size,
                   [this](std::string_view text) { return parse_size_cell(text, separator_); });
    };
    const bool has_shape = has(cells, Column::shape);
    const bool has_segments = has(cells, Column::segments);
    if (has_shape && has_segments) refuse("there are both a shape and segments; keep one");
    if (!has_shape && has(cells, Column::axis))
      refuse("there is an axis, but the shape is missing");
    if (!has_shape && !has_segments) {
      const std::vector<std::uint64_t> flat = sizes();
      return {flat.begin(), flat.end()};
    }
    std::vector<int> axes;
    if (has(cells, Column::axis)) axes = parse(cells, Column::axis, parse_axes_cell);
    const Shape shape = has_segments ? parse(cells, Column::segments, parse_segments)
                                     : parse(cells, Column::shape, [&](std::string_view text) {
                                         return parse_shape(text, axes);
                                       });
    if (has(cells, Column::size) && sizes() != std::vector{shape.size()}) {
      refuse("the shape has {} elements, which is not the size; keep one of the two", shape.size());
    }
    return {shape};
  }

  bool has(const Cells& cells, Column column) const {
    const auto place = places_.find(column);
    return place != places_.end() && place->second < cells.size() && !cells[place->second].empty();
  }

  // A size such as 1,000 with no quotes falls into two cells.
  void refuse_if_shifted(const Cells& cells) const {
    const std::size_t size =
        places_.contains(Column::size) ? places_.at(Column::size) : cells.size();
    const bool is_split = separator_ == ',' && size + 1 < cells.size() && cells[size].size() <= 3 &&
                          cells[size + 1].size() == 3 && cells[size + 1].starts_with('0') &&
                          cells[size + 1].find_first_not_of("0123456789") == std::string::npos;
    if (is_split || cells.size() > width_) {
      refuse("there are more cells than columns; a size with commas in it needs quotes");
    }
  }

  template <class Parse, class Value = std::invoke_result_t<Parse, std::string_view>>
  Value parse(const Cells& cells, Column column, Parse parse_cell,
              std::optional<std::type_identity_t<Value>> otherwise = std::nullopt) const {
    if (!has(cells, column)) {
      if (!otherwise) refuse("the {} is missing", name_of(column));
      return *otherwise;
    }
    try {
      return parse_cell(cells[places_.at(column)]);
    } catch (const Error& error) {
      refuse("{}: {}", name_of(column), error.what());
    }
  }

  static std::string_view name_of(Column column) { return row_of(column_names, column, "").name; }

  char separator_;
  Mode mode_;
  InputState input_;
  std::map<Column, std::size_t> places_;
  std::size_t width_ = column_count;
  std::optional<Cells> commented_header_;
  std::set<Problem> problems_;
  std::size_t entries_ = 0;
  std::set<std::string> ignored_;
};

// The one under which the table starts soonest.
char separator_of(std::string_view text) {
  std::optional<std::pair<std::size_t, char>> best;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    if (separator == ' ' && best) break;  // any title has spaces
    const auto first =
        CsvRows(text.substr(0, limits::workload_titles.most), separator).find(starts_table);
    if (first && (!best || first->line < best->first)) best = {first->line, separator};
  }
  if (best) return best->second;
  refuse("{}; start with the line op,dtype,size", text.size() > limits::workload_titles.most
                                                      ? limits::workload_titles.refusal()
                                                      : "no line is a header or a problem");
}

}  // namespace

Workload parse_workload(std::string_view text, Mode mode, InputState input) {
  const char separator = separator_of(text);
  CsvRows rows(text, separator);
  RowReader reader(separator, mode, input);
  const std::optional<CsvRow> first = CsvRows(rows).find(starts_table);
  bool has_titles = false;
  while (const std::optional<CsvRow> row = rows.next()) {
    if (!row->is_comment && (!first || row->line < first->line)) {
      has_titles = true;
      continue;
    }
    try {
      reader.read(*row);
    } catch (const Error& error) {
      refuse("line {}: {}", row->line, error.what());
    }
  }
  Workload workload = reader.workload();
  if (has_titles && first && !is_header(*first)) workload.line_after_titles = first->line;
  return workload;
}

}  // namespace redux::tuner
