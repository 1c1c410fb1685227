#include "runtime/src/problem/map.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "runtime/src/problem/expression.hpp"

namespace redux::core {
namespace {

void check_name(const MapOperand& operand) {
  const std::string& name = operand.name;
  enforce(limits::operand_name, name.size());
  if (!is_identifier(name)) {
    refuse("an operand's name is of letters, digits and _, and starts with no digit; '{}' is not",
           name);
  }
  if (name == index_name && operand != counter_operand()) {
    refuse("no operand can be named i, which is the index along the run");
  }
}

void check_operand(const MapOperand& operand, const Map& map) {
  const DtypeInfo& type = info(operand.dtype);
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) refuse("the operand {} {}", operand.name, otherwise);
  };
  require(type.kind != Kind::record, "is of a dtype that only results have");
  require(operand.moves() || !operand.is_per_run, "does not move, and so cannot be per_run");
  require(operand.access != Access::scalar || type.bytes == 8, "is a scalar: f64, i64 or u64");
  if (operand.access == Access::counter) {
    return require(operand == counter_operand() && &operand == map.operands.data(),
                   "cannot be a counter");
  }
  if (operand.is_mask()) {
    if (type.id != REDUX_DTYPE_BOOL) refuse("a mask is of bool, not of {}", type.name);
    return require(operand.access < Access::table, "is the mask, and so an array");
  }
  require(!operand.is_bits, "cannot be bits, as only the mask can");
  const auto uses_it = [&](const MapResult& result) {
    return std::ranges::any_of(result.expressions,
                               [&](const auto& text) { return mentions(text, operand.name); });
  };
  require(std::ranges::any_of(map.results, uses_it), "is not used by any expression");
}

void check_result(const MapResult& result, const Map& map) {
  const OpInfo& op = info(result.op);
  if (op.map) refuse("a map cannot be reduced by another map");
  if (std::ssize(result.expressions) != op.operands) {
    refuse("{} takes {}", op.name, op.operands == 1 ? "one expression" : "two expressions");
  }
  const DtypeInfo& type = info(result.dtype);
  const bool is_working_type =
      type.bytes == 8 || type.id == REDUX_DTYPE_F32 || type.id == REDUX_DTYPE_BOOL;
  for (const std::string& expression : result.expressions) {
    check_expression(expression);
    if (mentions(expression, mask_name)) {
      refuse_expression(expression, {},
                        "the name `where` is kept for the mask; choose with c ? a : b");
    }
    if (is_working_type || map.named_by(expression, result.dtype)) continue;
    refuse("an expression gives f32, f64, i64, u64 or bool, not {}", type.name);
  }
}

void check(const Map& map) {
  if (map.results.empty()) refuse("a map needs at least one result");
  enforce(limits::map_results, map.results.size());
  check_operands(map);
  for (const MapResult& result : map.results) check_result(result, map);
  for (const MapOperand& operand : map.operands) check_operand(operand, map);
}

}  // namespace

int Map::moving_operands() const {
  return int(std::ranges::count_if(operands, &MapOperand::moves));
}

int Map::element_bytes() const {
  int bytes = 0;
  for (const MapOperand& operand : operands) {
    const bool is_read = operand.access == Access::dense || operand.access == Access::spaced;
    if (is_read && !operand.is_per_run && !operand.is_bits) bytes += info(operand.dtype).bytes;
  }
  return bytes;
}

const MapOperand* Map::named_by(std::string_view expression, Dtype dtype) const {
  const auto found = std::ranges::find(operands, expression, &MapOperand::name);
  const bool is_array =
      found != operands.end() && found->is_data() && found->access != Access::table;
  return is_array && found->dtype == dtype ? &*found : nullptr;
}

void check_operands(const Map& map) {
  const std::vector<MapOperand>& operands = map.operands;
  enforce(limits::map_arrays, std::ranges::count_if(operands, &MapOperand::is_data));
  enforce(limits::map_scalars, std::ranges::count_if(operands, &MapOperand::is_scalar));
  for (const MapOperand& operand : operands) {
    check_name(operand);
    if (std::ranges::count(operands, operand.name, &MapOperand::name) == 1) continue;
    if (operand.is_mask()) refuse("a map can have only one mask");
    refuse("two operands are named {}", operand.name);
  }
}

void put_in_order(std::vector<MapOperand>& operands) {
  if (std::ranges::none_of(operands, &MapOperand::can_lead)) operands.push_back(counter_operand());
  std::ranges::sort(operands, {}, [](const MapOperand& operand) {
    return std::tuple(!operand.moves(), !operand.can_lead(), operand.is_per_run, operand.access,
                      -info(operand.dtype).bytes, std::string_view(operand.name));
  });
}

// A call comes here each time, so a map that is known is neither checked nor written out again.
Op define_map(const Map& map) {
  static auto& mutex = *new std::shared_mutex;
  static auto& known = *new std::map<Map, Op>;
  {
    const std::shared_lock lock(mutex);
    if (const auto found = known.find(map); found != known.end()) return found->second;
  }
  check(map);
  const Op op = enter_map(map, to_text(map));
  if (*info(op).map != map) fail(REDUX_ERROR_INTERNAL, "two maps have the hash {}", info(op).name);
  const std::lock_guard lock(mutex);
  return known[map] = op;
}

Op define_stored(const db::Operator& stored) {
  return stored.name.starts_with(map_prefix) ? define_map(parse_map(stored.source))
                                             : define_operator({stored.name, stored.source});
}

void define_maps(const std::vector<db::Operator>& stored) {
  for (const db::Operator& each : stored) {
    try {
      if (each.name.starts_with(map_prefix)) define_stored(each);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace redux::core
