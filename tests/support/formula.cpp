#include "tests/support/formula.hpp"

#include <array>
#include <cctype>
#include <cmath>
#include <stdexcept>

namespace redux::test {
namespace {

using tuner::Number;

struct Infix {
  std::string_view sign;
  int level;
  Number (*apply)(Number, Number);
};

#define REDUX_INFIX(sign, level)                                      \
  Infix {                                                             \
#sign, level, [](Number a, Number b) { return Number(a sign b); } \
  }
constexpr std::array infixes = {REDUX_INFIX(&&, 1),
                                REDUX_INFIX(==, 2),
                                REDUX_INFIX(<=, 3),
                                REDUX_INFIX(>=, 3),
                                REDUX_INFIX(<, 3),
                                REDUX_INFIX(>, 3),
                                REDUX_INFIX(+, 4),
                                REDUX_INFIX(-, 4),
                                REDUX_INFIX(*, 5),
                                REDUX_INFIX(/, 5),
                                Infix{"%", 5, [](Number a, Number b) { return std::fmod(a, b); }}};

class Parser {
 public:
  Parser(const std::string& text, const Names& names) : at_(text.c_str()), names_(names) {}

  Number whole() {
    const Number condition = operation(1);
    if (!takes("?")) return condition;
    const Number then = up_to(":");
    const Number otherwise = whole();
    return condition != 0 ? then : otherwise;
  }

 private:
  bool takes(std::string_view sign) {
    while (*at_ == ' ') ++at_;
    if (sign.compare(0, sign.size(), at_, *at_ == 0 ? 0 : sign.size()) != 0) return false;
    at_ += sign.size();
    return true;
  }

  Number up_to(std::string_view sign) {
    const Number value = whole();
    if (!takes(sign)) throw std::logic_error(std::string("the tests cannot evaluate ") + at_);
    return value;
  }

  Number operation(int level) {
    Number value = atom();
    for (std::size_t i = 0; i < infixes.size();) {
      const Infix& infix = infixes.at(i++);
      if (infix.level < level || !takes(infix.sign)) continue;
      value = infix.apply(value, operation(infix.level + 1));
      i = 0;
    }
    return value;
  }

  Number atom() {
    if (takes("-")) return -atom();
    if (takes("!")) return atom() == 0 ? 1 : 0;
    if (takes("(")) return up_to(")");
    if (std::isdigit(*at_) != 0) {
      char* end = nullptr;
      const Number number = std::strtold(at_, &end);
      at_ = end + (*end == 'f' ? 1 : 0);
      return number;
    }
    const char* start = at_;
    while (std::isalnum(*at_) != 0 || *at_ == '_') ++at_;
    const std::string_view name(start, at_);
    if (takes("[")) return names_(name, up_to("]"));
    if (!takes("(")) return names_(name, std::nullopt);
    const Number x = up_to(")");
    if (name == "fabs") return std::fabs(x);
    if (name == "isfinite") return std::isfinite(x) ? 1 : 0;
    if (name == "sqrt") return std::sqrt(x);
    if (name == "log") return std::log(x);
    if (name == "exp") return std::exp(x);
    throw std::logic_error("the tests have no function " + std::string(name));
  }

  const char* at_;
  const Names& names_;
};

}  // namespace

Number evaluate(const std::string& expression, const Names& names) {
  return Parser(expression, names).whole();
}

}  // namespace redux::test
