#include "tuner/parse/sizes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

#include "runtime/src/problem/problem.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {
namespace {

using core::enforce;
using core::refuse;
using std::uint64_t;

constexpr auto suffixes = std::to_array<core::Named<uint64_t>>({
    {1, ""},
    {1'000, "k"},
    {1'000'000, "m"},
    {1'000'000'000, "g"},
    {1'000'000'000'000, "t"},
    {1ULL << 10, "ki"},
    {1ULL << 20, "mi"},
    {1ULL << 30, "gi"},
    {1ULL << 40, "ti"},
});

// Takes a number off the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) == 0)
    return std::nullopt;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(end - text.data());
  return failure == std::errc() ? value : HUGE_VAL;
}

std::optional<double> evaluate(std::string_view written) {
  std::string_view text = written;
  const std::optional<double> number = take_number(text);
  if (!number) return std::nullopt;
  if (!text.starts_with('.')) refuse_if_ambiguous(written.substr(0, written.size() - text.size()));
  if (text.starts_with('^')) {
    text.remove_prefix(1);
    const std::optional<double> power = take_number(text);
    return power && text.empty() ? std::optional(std::pow(*number, *power)) : std::nullopt;
  }
  const std::optional<uint64_t> scale = core::id_named(suffixes, trim(text));
  return scale ? std::optional(*number * double(*scale)) : std::nullopt;
}

double parse_ratio(std::string_view step) {
  const std::string lowered = lower_case(step);
  std::string_view rest = std::string_view(lowered).substr(lowered.empty() ? 0 : 1);
  const std::optional<double> ratio = take_number(rest);
  if (!lowered.starts_with('x') || !ratio || !rest.empty() || *ratio < 1.001) {
    refuse("the step '{}' is not a ratio above 1; write it as x2 or x1.5", step);
  }
  return *ratio;
}

// Those above `first` and below `last`.
void add_steps(std::vector<uint64_t>& sizes, uint64_t first, uint64_t last, double ratio) {
  uint64_t size = first;
  for (double step = 1; sizes.size() <= limits::sizes.most; ++step) {
    // Over the steps that would round to the same size again.
    step = std::max(step,
                    std::floor(std::log((double(size) + 0.5) / double(first)) / std::log(ratio)));
    const double next = std::round(double(first) * std::pow(ratio, step));
    if (next >= double(last)) return;
    if (next > double(size)) sizes.push_back(size = uint64_t(next));
  }
}

void add_range(std::vector<uint64_t>& sizes, std::string_view range) {
  const auto parts = split(range, ":");
  const auto ends = split(parts.front(), "..");
  if (parts.size() > 2 || ends.size() != 2 || ends[0].empty() || ends[1].empty()) {
    refuse("'{}' is not a range; write it as 1e3..1e9 or 1k..1M:x2", range);
  }
  const uint64_t first = parse_size(ends[0]);
  const uint64_t last = parse_size(ends[1]);
  if (first > last) refuse("the range runs backward; did you mean {}..{}?", ends[1], ends[0]);

  sizes.insert(sizes.end(), {first, last});
  if (parts.size() == 2) return add_steps(sizes, first, last, parse_ratio(parts[1]));
  for (uint64_t decade = 1; decade < last; decade *= 10) {
    for (const uint64_t size : {decade, 2 * decade, 5 * decade}) {
      if (first < size && size < last) sizes.push_back(size);
    }
  }
}

// Whether the groups of a number could as well be a list of sizes: 128,256 or 100,250,999, but
// neither 50,257 nor 1,048,576 nor 16,384.
bool could_be_list(const std::vector<std::string_view>& groups) {
  std::vector<int> items;
  uint64_t whole = 0;
  int common_factor = 0;
  for (const std::string_view group : groups) {
    if (group.starts_with('0') || !is_digits(group, 1, 3)) return false;
    items.push_back(std::stoi(std::string(group)));
    whole = 1000 * whole + items.back();
    common_factor = std::gcd(common_factor, items.back());
  }
  const bool is_series = items.size() >= 3 && items.front() >= 10 && std::ranges::is_sorted(items);
  return (common_factor >= 8 || is_series) && !std::has_single_bit(whole);
}

// Without the marks, if they cut the whole part of `text` into thousands, or into India's lakhs.
std::optional<std::string> ungrouped(std::string_view text, std::string_view mark) {
  const std::size_t point = std::min(mark == "."   ? text.find(',')
                                     : mark == "," ? text.find('.')
                                                   : text.find_first_of(".,"),
                                     text.size());
  const auto groups = split(text.substr(0, point), mark);
  if (groups.size() < 2 || !is_digits(groups.front(), 1, 3) || !is_digits(groups.back(), 3, 3)) {
    return std::nullopt;
  }
  std::string digits(groups.front());
  for (std::size_t i = 1; i < groups.size(); ++i) {
    if (!is_digits(groups[i], 2, 3)) return std::nullopt;
    digits += groups[i];
  }
  return digits.append(text.substr(point));
}

std::string without_grouping(std::string_view text, char separator) {
  const bool could_be_decimal = text.size() > 4 && is_digits(text.substr(text.size() - 3), 3, 3) &&
                                is_digits(text.substr(0, text.size() - 4), 1, 3);
  // Besides spaces and apostrophes, their typographic forms, and Latin-1's no-break space.
  for (const std::string_view mark :
       {",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", "\xa0"}) {
    const std::optional<std::string> plain = ungrouped(text, mark);
    if (!plain) continue;
    if (could_be_decimal && (mark == "." || (mark == "," && separator != ','))) {
      refuse("'{}' could be {} or a decimal; write it with no '{}'", text, *plain, mark);
    }
    if ((mark == "," || mark == " ") && could_be_list(split(text, mark))) {
      refuse("'{}' could be {} or a list; write it with no '{}', or give each size a row", text,
             *plain, mark);
    }
    return *plain;
  }
  return std::string(text);
}

// Where commas part the cells, one in a number is a decimal mark only as a spreadsheet writes it:
// 2,5E+03 or 2500,00.
std::string with_decimal_point(std::string number, char separator) {
  const std::size_t comma = number.find(',');
  if (comma == std::string::npos) return number;
  const bool is_whole = number.find_first_not_of('0', comma + 1) == std::string::npos;
  if (comma != number.rfind(',') || (separator == ',' && comma != 1 && !is_whole)) {
    refuse("'{}' could be one size or a list; write it with no ',', or give each size a row",
           number);
  }
  return number.replace(comma, 1, ".");
}

}  // namespace

uint64_t parse_size(std::string_view text) {
  std::string plain = lower_case(trim(text));
  std::erase(plain, '_');
  const std::optional<double> value = evaluate(plain);
  if (!value) refuse("'{}' is not a size; write it as 1000, 1e6, 2^20, 4k or 1Mi", text);
  if (*value > double(core::max_size)) refuse("{} is beyond any GPU; use at most 2^52", text);
  // The slack is for a product such as 1.1 * 1000, which no double gets quite right.
  const double whole = std::round(*value);
  if (std::fabs(*value - whole) > 4e-16 * whole)
    refuse("{} is not a whole number of elements", text);
  if (whole < 1) refuse("{} is too small; a size is at least 1", text);
  return static_cast<uint64_t>(whole);
}

std::vector<uint64_t> parse_sizes(std::string_view text) {
  std::vector<uint64_t> sizes;
  for (const std::string_view item : list_items(text)) {
    if (item.find("..") == std::string_view::npos) {
      sizes.push_back(parse_size(item));
    } else {
      add_range(sizes, item);
    }
    enforce(limits::sizes, sizes.size());
  }
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

std::vector<uint64_t> parse_size_cell(std::string_view text, char separator) {
  if (text.find("..") != std::string_view::npos) {
    std::string range;
    for (const std::string_view end : split(split(text, ":").front(), "..")) {
      range += (range.empty() ? "" : "..") + without_grouping(end, separator);
    }
    range += text.substr(std::min(text.find(':'), text.size()));
    if (separator != ',' && range.find(',') != std::string::npos) {
      refuse(
          "the comma in '{}' could mark a decimal or a list; write a point, or give each range a "
          "row",
          text);
    }
    return parse_sizes(range);
  }
  if (text == "0") return {};
  return {parse_size(with_decimal_point(without_grouping(text, separator), separator))};
}

}  // namespace redux::tuner
