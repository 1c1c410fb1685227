#include "runtime/src/jit/map_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <sstream>

#include "runtime/src/jit/operator_source.hpp"
#include "runtime/src/problem/expression.hpp"

namespace redux::core {
namespace {

std::string_view type_name(Dtype dtype) { return info(dtype).kernel_type; }

// One of the map's expressions. #line names each by its number, and each operand by its own.
struct Expression {
  const MapResult& result;
  const std::string& text;
};

std::vector<Expression> expressions_of(const Map& map) {
  std::vector<Expression> all;
  for (const MapResult& result : map.results) {
    for (const std::string& text : result.expressions) all.push_back({result, text});
  }
  return all;
}

class MapSource {
 public:
  MapSource(const Problem& problem, std::string_view base)
      : problem_(problem), map_(*info(problem.op).map) {
    std::set<Op> defined;
    for (const MapResult& result : map_.results) {
      if (defined.insert(result.op).second) text_ += operator_definition(result.op);
    }
    // The expressions come first, so that they see only what a user's operator sees.
    const std::vector<Expression> expressions = expressions_of(map_);
    for (std::size_t e = 0; e < expressions.size(); ++e) add_function(e, expressions[e]);
    add("#line 1 \"the map\"\nusing namespace redux::kernel;");
    add("__constant__ char map_text[] = \"redux map: {}\";", to_text(map_));
    add("using Launch = WithMap<{}, {}, {}>;", base, map_.operands.size(), map_.results.size());
    add_operands();
    add_results();
  }

  std::string text() const { return "#include \"templates/map/several.cuh\"\n" + text_; }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> line, Values&&... values) {
    text_.append(fmt::format(line, std::forward<Values>(values)...)).append("\n");
  }

  // What floats are computed in.
  std::string_view real() const {
    const DtypeInfo& type = info(map_.promoted_dtype());
    return type.is_float() && type.bytes < 8 ? "f32" : "f64";
  }

  // Integers stay exact, unless a division would then cut a fraction where floats are computed.
  bool widens_integers(const Expression& expression) const {
    return divides(expression.text) &&
           (info(expression.result.dtype).is_float() || info(map_.promoted_dtype()).is_float());
  }

  std::string_view number_of(const MapOperand& operand, const Expression& expression) const {
    const DtypeInfo& type = info(operand.dtype);
    if (type.is_float()) return real();
    const bool is_bool = type.id == REDUX_DTYPE_BOOL;
    if (is_bool && info(map_.promoted_dtype()).is_float()) return "bool";
    if (operand.is_data() && widens_integers(expression)) return "f64";
    return is_bool ? "bool" : type.id == REDUX_DTYPE_U64 ? "u64" : "i64";
  }

  static bool gives_integer(const Expression& expression) {
    const Dtype dtype = expression.result.dtype;
    return !info(dtype).is_float() && dtype != REDUX_DTYPE_BOOL;
  }

  std::vector<std::size_t> operands_in(const Expression& expression) const {
    std::vector<std::size_t> used;
    for (std::size_t k = 0; k < map_.operands.size(); ++k) {
      const MapOperand& operand = map_.operands[k];
      if (operand.access != Access::counter && mentions(expression.text, operand.name))
        used.push_back(k);
    }
    return used;
  }

  void add_function(std::size_t e, const Expression& expression) {
    if (map_.named_by(expression.text, expression.result.dtype)) return;
    add("namespace user {{\ninline auto redux_expression_{}(", e);
    for (const std::size_t k : operands_in(expression)) {
      const MapOperand& operand = map_.operands[k];
      std::string type(number_of(operand, expression));
      if (operand.access == Access::table) {
        type = fmt::format("redux::kernel::Gather<redux::kernel::{}, {}, {}>",
                           type_name(operand.dtype), type, widens_integers(expression));
      }
      add("#line 1 \"operand {}\"\nconst {} {},", k, type, operand.name);
    }
    add("[[maybe_unused]] const i64 i) {{ return (\n#line 1 \"expression {}\"\n{}\n); }}\n}}", e,
        expression.text);
  }

  std::string type_of(std::size_t k) const {
    const MapOperand& operand = map_.operands[k];
    const std::string_view element = type_name(operand.dtype);
    const auto array = [&](Access access) {
      return fmt::format("{}<{}, {}Access::{}, {}>", operand.is_bits ? "Bitmask" : "Array", k,
                         operand.is_bits ? "" : fmt::format("{}, ", element), info(access).name,
                         operand.is_per_run);
    };
    switch (operand.access) {
      case Access::counter: return "Counter";
      case Access::device_scalar:
      case Access::uniform: return fmt::format("Uniform<{}>", array(Access::fixed));
      case Access::table: return fmt::format("Table<{}>", k);
      case Access::scalar:
        return fmt::format("Scalar<{}, {}, {}>", k, element,
                           info(operand.dtype).is_float() ? real() : element);
      default: return array(operand.access);
    }
  }

  void add_operands() {
    std::string arrays;
    std::string givens;
    std::string mask = "NoMask";
    for (std::size_t k = 0; k < map_.operands.size(); ++k) {
      const std::string alias = fmt::format("Operand{}", k);
      add("using {} = {};", alias, type_of(k));
      (map_.operands[k].moves() ? arrays : givens) += ", " + alias;
      if (map_.operands[k].is_mask()) mask = alias;
    }
    add("using Elements = Record<Launch{}>;\nusing Mask = {};", arrays, mask);
    add("template <class Strategy>\nusing Prepared = WithGivens<Strategy{}>;", givens);
  }

  // Statements that leave the expression's value in `element_E`.
  void add_evaluation(std::size_t e, const Expression& expression) {
    const Dtype dtype = expression.result.dtype;
    if (const MapOperand* array = map_.named_by(expression.text, dtype)) {
      return add("const auto element_{} = operand_in<Operand{}>(record);", e,
                 array - map_.operands.data());
    }
    std::string arguments;
    for (const std::size_t k : operands_in(expression)) {
      arguments += fmt::format("to_number(operand_in<Operand{}>(record)), ", k);
    }
    add("const auto value_{0} = user::redux_expression_{0}({1}i64(index));", e, arguments);
    add("#line 1 \"number {0}\"\nstatic_assert(is_number<decltype(value_{0})>);", e);
    if (gives_integer(expression)) {
      add("#line 1 \"fraction {0}\"\nstatic_assert(!is_float<decltype(+value_{0})>);", e);
    }
    add("#line 1 \"the map\"\nconst auto element_{0} = as_element<{1}>(value_{0});", e,
        type_name(dtype));
  }

  void add_results() {
    const bool is_alone = map_.results.size() == 1;
    std::string several;
    for (std::size_t j = 0, e = 0; j < map_.results.size(); ++j) {
      const MapResult& result = map_.results[j];
      const std::string inner = fmt::format("Inner{}", j);
      Problem own = result.problem(problem_.mode);
      // An operator that selects has no use for an accumulator's type, and takes its range there.
      if (map_.range_of(result) != result.dtype) own.accumulator = map_.range_of(result);
      text_ += operator_alias(inner, own);
      if (is_alone) text_ += operator_facts(inner, result.problem(problem_.mode));

      add("struct Value{} {{\nstatic constexpr bool reads_index = {};", j,
          std::ranges::any_of(result.expressions,
                              [](auto& text) { return mentions(text, index_name); }));
      add("static auto of([[maybe_unused]] const Elements& record, [[maybe_unused]] u64 index) {{");
      std::vector<std::string> elements;
      for (const std::string& text : result.expressions) {
        elements.push_back(fmt::format("element_{}", e));
        add_evaluation(e++, {result, text});
      }
      add("return {}::Element{{{}}};\n}}\n}};", inner, fmt::join(elements, ", "));
      add("using Op{0} = Expressed<Elements, Value{0}, Mask, {1}>;", j, inner);
      several += fmt::format(", Result<{0}, Op{0}>", j);
    }
    if (is_alone) return add("using Op = Op0;");
    add("using Op = Several<Launch, Elements{}>;", several);
    add("static_assert(sizeof(Op::Accumulator) <= {});", problem_.partial_bytes());
  }

  const Problem& problem_;
  const Map& map_;
  std::string text_;
};

// The first error of a log, which reads "FILE(LINE): error: CAUSE". An indented copy of the line
// may follow, with a caret under it.
struct Complaint {
  explicit Complaint(const std::string& log) {
    constexpr std::string_view marker = "): error: ";
    const std::size_t at = log.find(marker);
    if (at == std::string::npos) return;
    const std::size_t start = std::max(log.rfind('\n', at) + 1, log.rfind(": ", at - 1) + 2);
    std::array<char, 16> word{};
    if (std::sscanf(log.c_str() + start, "%15s %zu(%d", word.data(), &number, &line) == 3)
      kind = word.data();

    std::istringstream lines(log.substr(at + marker.size()));
    std::getline(lines, cause);
    for (std::string text; std::getline(lines, text) && !text.empty() && !column;) {
      if (text.find_first_not_of(' ') == text.size() - 1 && text.ends_with("  ^"))
        column = text.size() - 3;
    }
  }

  std::string kind;
  std::size_t number = 0;
  int line = 0;
  std::string cause;
  std::optional<std::size_t> column;
};

}  // namespace

std::string map_source(const Problem& problem, std::string_view base) {
  return MapSource(problem, base).text();
}

void refuse_map_for(const Map& map, const std::string& log) {
  const Complaint complaint(log);
  const std::vector<Expression> expressions = expressions_of(map);
  if (complaint.kind == "operand" && complaint.number < map.operands.size()) {
    refuse("no operand can be named {}, since C++ has a use for that word",
           map.operands[complaint.number].name);
  }
  if (complaint.number < expressions.size()) {
    const std::string& text = expressions[complaint.number].text;
    if (complaint.kind == "expression") {
      const bool wants_integer =
          divides(text) && complaint.cause.find("integral") != std::string::npos;
      refuse_expression(
          text, complaint.line == 1 ? complaint.column : text.size(),
          complaint.cause +
              (wants_integer ? " (beside a /, integer arrays are f64; cast with i64())" : ""));
    }
    if (complaint.kind == "number") refuse_expression(text, {}, "the value is not a number");
    if (complaint.kind == "fraction") {
      const bool has_index = info(expressions[complaint.number].result.op).has_index();
      refuse_expression(
          text, {},
          fmt::format("a fraction would be cut to an integer, as the arrays are integers; {}, or "
                      "cast the value to i64",
                      has_index ? "multiply it by 1.0 and give any value a float dtype"
                                : "name a float dtype for the result"));
    }
  }
  const auto is_custom = [](const MapResult& result) { return info(result.op).is_custom(); };
  if (std::ranges::any_of(map.results, is_custom)) return;
  refuse("the map '{}' does not compile: {}", to_text(map), complaint.cause);
}

}  // namespace redux::core
