// Reads the values of flags, other than sizes. Bad text is refused with the cause and the fix.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tuner/parse/text.hpp"
#include "tuner/search/share.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// Runs `parse` on a flag's text, and puts the flag and the text in front of any refusal.
template <class Parse>
auto parse_flag(std::string_view flag, std::string_view text, Parse parse) {
  try {
    return parse(text);
  } catch (const Error& error) {
    if (error.status() != REDUX_ERROR_INVALID_ARGUMENT) throw;
    refuse("{} {}: {}", flag, text.empty() ? "''" : text, error.what());
  }
}

// The id of the row with this name, in any letter case.
template <class Rows>
auto parse_name(const Rows& rows, std::string_view text) {
  const auto id = id_named(rows, lower_case(trim(text)));
  if (!id) refuse("'{}' is not one of {}", text, list_names(rows));
  return *id;
}

// The items between commas. Refuses a comma that can only be meant to mark thousands, as in 1,024.
std::vector<std::string_view> list_items(std::string_view text);

// Refuses a number such as 1.500, whose point marks decimals in one country and thousands in
// another.
void refuse_if_ambiguous(std::string_view number);

// Makes a parser of one item into a parser of a list with commas.
template <class Parse>
auto each(Parse parse) {
  return [parse](std::string_view text) {
    std::vector<decltype(parse(text))> items;
    for (const std::string_view item : list_items(text)) {
      items.push_back(parse(item));
      enforce(limits::list_items, items.size());
    }
    return items;
  };
}

// By any of its names, in any letter case.
std::optional<Dtype> dtype_named(std::string_view text);
Dtype parse_one_dtype(std::string_view text);

struct DtypeChoice {
  Dtype dtype;
  Dtype accumulator;
};

// "f32", "float32", or "f32:f64" for a wider accumulator.
DtypeChoice parse_dtype(std::string_view text);
// The word for a whole list. It is not "all", which is an operator.
bool is_every(std::string_view text);
// The same where "all" can only be a slip, which it refuses.
bool asks_for_every(std::string_view text);
// --device takes either word.
bool is_every_gpu(std::string_view text);

// Each also takes "every".
std::vector<DtypeChoice> parse_dtypes(std::string_view text);
std::vector<Op> parse_ops(std::string_view text);

Op parse_op(std::string_view text);
Mode parse_mode(std::string_view text);
InputState parse_input_state(std::string_view text);

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
// "90", "90s", "500ms", "5m" or "1h".
Seconds parse_duration(std::string_view text);
// "sm_90", "90" or "9.0".
int parse_arch(std::string_view text);

// "2/8", the second of eight.
Shard parse_shard(std::string_view text);

}  // namespace redux::tuner
