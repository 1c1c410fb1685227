// What the C++ interface throws.
#pragma once

#include <redux/redux.h>

#include <stdexcept>
#include <string>

namespace redux {
inline namespace v1_1 {

class Error : public std::runtime_error {
 public:
  Error(redux_status status, const std::string& message, int cuda_error = 0)
      : std::runtime_error(message), status_(status), cuda_error_(cuda_error) {}

  redux_status status() const noexcept { return status_; }
  int cuda_error() const noexcept { return cuda_error_; }  // a CUresult, or 0

 private:
  redux_status status_;
  int cuda_error_;
};

}  // namespace v1_1
}  // namespace redux
