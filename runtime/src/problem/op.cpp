#include "runtime/src/problem/op.hpp"

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "db/checksum.hpp"
#include "runtime/src/problem/map.hpp"

namespace redux::core {
namespace {

constexpr int first_skipping_id = 256;
constexpr int first_user_id = 512;
constexpr int most_ids = first_user_id + limits::operators.most;
constexpr std::string_view user_prefix = "user_";
constexpr OpInfo user_row{{}, "", "user.cuh", "", Arithmetic::custom, 8, Outputs::value_and_index};

// The host must know before it compiles. Any doubt counts as no, since the tree serves either kind.
bool says_not_commutative(std::string text) {
  constexpr std::string_view name = "is_commutative";
  std::erase(text, ' ');
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += name.size()) {
    if (!text.substr(at + name.size()).starts_with("=true;")) return true;
  }
  return false;
}

// The operators that are not in `ops`. Finding one by its id takes no lock.
class Registry {
 public:
  static Registry& instance() {
    static auto& registry = *new Registry;
    return registry;
  }

  const OpInfo* find(int id) const { return id >= 0 && id < most_ids ? rows_[id].load() : nullptr; }

  // A new name gets `row`, or none without one. Empty too if there is no room for another.
  std::optional<Op> named(std::string_view name, std::optional<OpInfo> row) {
    const std::lock_guard lock(mutex_);
    if (const auto found = users_.find(name); found != users_.end()) return found->second;
    const auto id = Op(first_user_id + users_.size());
    if (!row || id == most_ids) return std::nullopt;
    row->id = id;
    if (row->map) row->map = &maps_.emplace_back(*row->map);
    add(*row, std::string(name));
    return users_[info(id).name] = id;
  }

  void define(Op op, const OperatorSource& source) {
    const std::lock_guard lock(mutex_);
    sources_.try_emplace(op, source);
    keeps_order_[op] = info(op).is_custom() && says_not_commutative(source.text);
  }

  bool keeps_order(Op op) const { return keeps_order_[op]; }

  std::optional<OperatorSource> source_of(Op op) {
    const std::lock_guard lock(mutex_);
    const auto found = sources_.find(op);
    return found == sources_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Registry() {
    for (OpInfo row : ops) {
      if (!row.can_skip_nan()) continue;
      row.id = Op(first_skipping_id + row.id);
      row.skips_nan = true;
      add(row, "nan" + std::string(row.name));
    }
  }

  void add(OpInfo row, std::string name) {
    row.name = names_.emplace_back(std::move(name));
    rows_[row.id] = &storage_.emplace_back(row);
  }

  std::array<std::atomic<const OpInfo*>, most_ids> rows_{};
  std::array<std::atomic<bool>, most_ids> keeps_order_{};
  std::mutex mutex_;
  std::deque<std::string> names_;
  std::deque<OpInfo> storage_;
  std::deque<Map> maps_;
  std::map<std::string_view, Op> users_;
  std::map<Op, OperatorSource> sources_;
};

bool is_user_name(std::string_view name) {
  return name.starts_with(user_prefix) && name.size() == user_prefix.size() + 16 &&
         name.find_first_not_of("0123456789abcdef", user_prefix.size()) == std::string_view::npos;
}

// Without what editors and version control change by themselves.
std::string normalised(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string clean;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") clean += text[i] == '\r' ? '\n' : text[i];
  }
  return clean.erase(clean.find_last_not_of(" \t\n") + 1);
}

Op enter(std::string_view prefix, const OpInfo& row, const OperatorSource& source) {
  Registry& registry = Registry::instance();
  const auto op = registry.named(std::string(prefix) + db::Checksum().add(source.text).text(), row);
  if (!op) {
    fail(REDUX_ERROR_UNSUPPORTED,
         "a process can have only {} operators and maps; pass numbers that change as scalars",
         most_ids - first_user_id);
  }
  registry.define(*op, source);
  return *op;
}

}  // namespace

bool OpInfo::can_skip_nan() const {
  using enum Arithmetic;
  return arithmetic != counts && arithmetic != tests && arithmetic != bits &&
         arithmetic != custom && arithmetic != mapped;
}

const OpInfo& info(Op op) {
  static_assert(ops.back().id == ops.size() - 1);
  if (std::size_t(op) < ops.size()) return ops[op];
  if (const OpInfo* row = Registry::instance().find(op)) return *row;
  refuse("{} is not a valid operator", int(op));
}

Op skipping_nan(Op op) {
  if (!info(op).can_skip_nan()) refuse("{} cannot skip NaN", info(op).name);
  return Op(first_skipping_id + plain(op));
}

Op plain(Op op) { return info(op).skips_nan ? Op(op - first_skipping_id) : op; }

std::optional<Op> op_named(std::string_view name) {
  if (is_user_name(name)) return Registry::instance().named(name, user_row);
  if (name.starts_with(map_prefix)) return Registry::instance().named(name, std::nullopt);
  if (!name.starts_with("nan")) return id_named(ops, name);
  const std::optional<Op> op = id_named(ops, name.substr(3));
  return op && info(*op).can_skip_nan() ? std::optional(skipping_nan(*op)) : std::nullopt;
}

Op define_operator(const OperatorSource& source) {
  enforce(limits::operator_source, source.text.size());
  const std::string text = normalised(source.text);
  if (text.find("Operator") == std::string::npos) {
    refuse("{}: there is no struct named Operator in it", source.file);
  }
  return enter(user_prefix, user_row, {source.file, text});
}

Op enter_map(const Map& map, const std::string& text) {
  return enter(map_prefix, {.arithmetic = Arithmetic::mapped, .map = &map}, {"", text});
}

std::optional<OperatorSource> source_of(Op op) { return Registry::instance().source_of(op); }

bool is_commutative(Op op) {
  return !info(op).is_custom() || !Registry::instance().keeps_order(op);
}

std::vector<Op> custom_ops_in(Op op) {
  if (info(op).is_custom()) return {op};
  std::set<Op> found;
  if (const Map* map = info(op).map) {
    for (const MapResult& result : map->results) {
      if (info(result.op).is_custom()) found.insert(result.op);
    }
  }
  return {found.begin(), found.end()};
}

bool has_traits(Op op) {
  const Map* map = info(op).map;
  return info(map && map->results.size() == 1 ? map->results.front().op : op).is_custom();
}

std::vector<db::Operator> sources_to_store(Op op) {
  std::vector<Op> all = custom_ops_in(op);
  if (info(op).map) all.push_back(op);
  std::vector<db::Operator> sources;
  for (const Op each : all) {
    if (const auto source = source_of(each))
      sources.push_back({std::string(info(each).name), source->text});
  }
  return sources;
}

}  // namespace redux::core
