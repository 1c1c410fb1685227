// The one exception type inside the runtime. The C entry points turn it into a status.
#pragma once

#include <fmt/core.h>
#include <redux/redux.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "db/limits.hpp"

namespace redux::core {

class Error : public std::runtime_error {
 public:
  Error(redux_status status, const std::string& message, int cuda_error = 0)
      : std::runtime_error(message), status_(status), cuda_error_(cuda_error) {}

  redux_status status() const { return status_; }
  int cuda_error() const { return cuda_error_; }

 private:
  redux_status status_;
  int cuda_error_;
};

template <class... Values>
[[noreturn]] void fail(redux_status status, fmt::format_string<Values...> message,
                       Values&&... values) {
  throw Error(status, fmt::format(message, std::forward<Values>(values)...));
}

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  fail(REDUX_ERROR_INVALID_ARGUMENT, message, std::forward<Values>(values)...);
}

inline void enforce(const limits::Limit& limit, std::size_t amount) {
  if (amount > limit.most) refuse("{}", limit.refusal());
}

}  // namespace redux::core
