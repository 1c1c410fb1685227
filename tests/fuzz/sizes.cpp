// The values of --sizes, --shapes and --segments, and a workload's cells of sizes.
#include "tuner/parse/sizes.hpp"

#include <algorithm>
#include <functional>

#include "tests/fuzz/reader.hpp"
#include "tuner/parse/shapes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::fuzz {
namespace {

std::vector<std::string> size_seeds() {
  return {"1000,1_000,2.5E6,2^20,4k,1.5 Mi",
          "1e3..1e9",
          "1Ki..1Mi:x1.5,7..2^52:x1e3",
          "1 000 000",
          "12,34,567.00",
          "1.000.000..2'000'000:x2",
          "4096x1024,rows 32x768,columns 8x128x768",
          "(4096, 1024)",
          "8\u00d74",
          "1e3:1e6,10:1M:power-law",
          "segments 5:50:one_huge",
          "\u22121,0"};
}

bool check_size_list(const std::function<std::vector<std::uint64_t>()>& read) {
  const auto list = unless_refused(REDUX_ERROR_INVALID_ARGUMENT, read);
  if (!list) return false;
  require(list->size() <= limits::sizes.most, "the sizes are within the limit");
  require(std::ranges::adjacent_find(*list, std::greater_equal{}) == list->end(), "the sizes rise");
  if (list->empty()) return true;
  require(list->front() >= 1 && list->back() <= core::max_size, "each size is in range");
  for (const std::uint64_t size : {list->front(), list->at(list->size() / 2), list->back()}) {
    require(tuner::parse_size(core::size_label(size)) == size, "a size reads back");
  }
  return true;
}

bool check_shape_list(const std::function<std::vector<core::Shape>()>& read) {
  const auto list = unless_refused(REDUX_ERROR_INVALID_ARGUMENT, read);
  if (!list) return false;
  for (const core::Shape& shape : *list) {
    core::check_shape(shape);
    require(!shape.is_empty(), "a shape has elements");
    const std::string label = core::shape_label(shape);
    require(tuner::parse_shape(label) == shape, "a shape reads back as typed");
    require(shape.layout == core::Layout::flat || core::shape_labelled(label) == shape,
            "a shape reads back as stored");
  }
  return true;
}

bool check_sizes(std::string_view text) {
  bool is_accepted = check_size_list([&] { return tuner::parse_sizes(text); });
  for (const char separator : {',', ';'}) {
    is_accepted |= check_size_list([&] { return tuner::parse_size_cell(text, separator); });
  }
  is_accepted |= check_shape_list([&] { return tuner::each(tuner::parse_segments)(text); });
  const int some_axis = int(text.size() % 7) - 3;
  for (const std::vector<int>& axes : {std::vector<int>(), {some_axis}, {0, some_axis}}) {
    const auto parse = [&](std::string_view item) { return tuner::parse_shape(item, axes); };
    is_accepted |= check_shape_list([&] { return tuner::each(parse)(text); });
    is_accepted |= check_shape_list([&] { return std::vector{parse(text)}; });
  }
  const auto axes =
      unless_refused(REDUX_ERROR_INVALID_ARGUMENT, [&] { return tuner::parse_axes_cell(text); });
  require(!axes || tuner::parse_axes(fmt::format("{}", fmt::join(*axes, ","))) == axes,
          "axes read back");
  return is_accepted || axes;
}

}  // namespace

const Reader sizes{size_seeds, check_sizes};

}  // namespace redux::fuzz
