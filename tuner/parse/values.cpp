#include "tuner/parse/values.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "runtime/src/problem/map.hpp"

namespace redux::tuner {
namespace {

// NumPy's and PyTorch's names, and C's where they cannot mislead.
constexpr auto dtype_aliases = std::to_array<Named<Dtype>>({
    {REDUX_DTYPE_F32, "float32"},        {REDUX_DTYPE_F32, "fp32"},
    {REDUX_DTYPE_F64, "float64"},        {REDUX_DTYPE_F64, "fp64"},
    {REDUX_DTYPE_F64, "double"},         {REDUX_DTYPE_F16, "float16"},
    {REDUX_DTYPE_F16, "fp16"},           {REDUX_DTYPE_F16, "half"},
    {REDUX_DTYPE_BF16, "bfloat16"},      {REDUX_DTYPE_F8E4M3, "float8_e4m3fn"},
    {REDUX_DTYPE_F8E5M2, "float8_e5m2"}, {REDUX_DTYPE_I8, "int8"},
    {REDUX_DTYPE_I16, "int16"},          {REDUX_DTYPE_I32, "int32"},
    {REDUX_DTYPE_I64, "int64"},          {REDUX_DTYPE_U8, "uint8"},
    {REDUX_DTYPE_U16, "uint16"},         {REDUX_DTYPE_U32, "uint32"},
    {REDUX_DTYPE_U64, "uint64"},
});

}  // namespace

std::vector<std::string_view> list_items(std::string_view text) {
  std::vector<std::string_view> items = split(text, ",");
  for (const std::string_view item : std::span(items).subspan(1)) {
    const std::string_view digits = item.substr(0, item.find_first_not_of("0123456789"));
    if (digits.size() == 3 && digits.starts_with('0')) {
      refuse("commas make a list; write thousands as 1_000 or 1e3");
    }
  }
  return items;
}

void refuse_if_ambiguous(std::string_view number) {
  const auto parts = split(number, ".");
  if (parts.size() == 2 && is_digits(parts[0], 1, 3) && !number.starts_with('0') &&
      is_digits(parts[1], 3, 3)) {
    refuse("'{0}' could be {1}{2} or a decimal; write {1}{2}, or {0}0", number, parts[0], parts[1]);
  }
}

std::optional<Dtype> dtype_named(std::string_view text) {
  const std::string name = lower_case(trim(text));
  const std::optional<Dtype> alias = id_named(dtype_aliases, name);
  return alias ? alias : id_named(dtypes, name);
}

Dtype parse_one_dtype(std::string_view text) {
  if (lower_case(trim(text)) == "float") {
    refuse("'{}' has 32 bits in C, but 64 in Python; write f32 or f64", text);
  }
  const std::optional<Dtype> dtype = dtype_named(text);
  return dtype ? *dtype : parse_name(dtypes, text);
}

DtypeChoice parse_dtype(std::string_view text) {
  const auto parts = split(text, ":");
  if (parts.size() > 2) refuse("'{}' has more than one ':'; write it as f32:f64", text);
  return {parse_one_dtype(parts[0]),
          parts.size() == 2 ? parse_one_dtype(parts[1]) : REDUX_DTYPE_AUTO};
}

bool is_every(std::string_view text) { return lower_case(trim(text)) == "every"; }

bool asks_for_every(std::string_view text) {
  if (lower_case(trim(text)) == "all") refuse("write every; all is an operator");
  return is_every(text);
}

bool is_every_gpu(std::string_view text) {
  return is_every(text) || lower_case(trim(text)) == "all";
}

std::vector<DtypeChoice> parse_dtypes(std::string_view text) {
  return each(parse_dtype)(asks_for_every(text) ? list_names(dtypes) : std::string(text));
}

std::vector<Op> parse_ops(std::string_view text) {
  return each(parse_op)(is_every(text) ? list_names(ops) : std::string(text));
}

Op parse_op(std::string_view text) {
  if (text.find(" of ") != std::string_view::npos) return define_map(parse_map(text));
  const std::optional<Op> op = op_named(lower_case(trim(text)));
  return op ? *op : parse_name(ops, text);
}
Mode parse_mode(std::string_view text) { return parse_name(modes, text); }
InputState parse_input_state(std::string_view text) { return parse_name(input_states, text); }

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size() || value < least || value > most) {
    refuse("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return value;
}

Seconds parse_duration(std::string_view text) {
  constexpr auto units = std::to_array<Named<double>>(
      {{1, ""}, {1e-3, "ms"}, {1, "s"}, {60, "m"}, {60, "min"}, {3600, "h"}});
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  const auto unit = id_named(units, lower_case(trim(text.substr(end - text.data()))));
  if (!unit || !std::isfinite(value) || value <= 0) {
    refuse("'{}' is not a length of time; write it as 60s, 5m or 1h", text);
  }
  refuse_if_ambiguous(text.substr(0, end - text.data()));
  return Seconds(value * *unit);
}

int parse_arch(std::string_view text) {
  std::string digits = lower_case(trim(text));
  if (digits.starts_with("sm")) digits.erase(0, digits.find_first_not_of("sm_"));
  std::erase(digits, '.');
  if (digits.size() < 2 || digits.size() > 3 ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    refuse("'{}' is not an architecture; write it as sm_90", text);
  }
  return std::stoi(digits);
}

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, "/");
  if (parts.size() != 2) refuse("write it as 2/8, for the second of eight");
  const std::int64_t count = parse_integer(parts[1], 1, 1'000'000);
  if (parts[0] == "0") refuse("shards count from 1, up to {}", count);
  return {std::size_t(parse_integer(parts[0], 1, count) - 1), std::size_t(count)};
}

}  // namespace redux::tuner
