#include "runtime/src/api/boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace redux::core {
namespace {

// A plain array: recording an error must not allocate, nor need a destructor at thread exit.
thread_local std::array<char, 4096> last_message{};
thread_local int last_cuda_error = 0;

redux_status record(redux_status status, const char* message, int cuda_error = 0) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  last_cuda_error = cuda_error;
  return status;
}

}  // namespace

redux_status record_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what(), error.cuda_error());
  } catch (const std::bad_alloc&) {
    return record(REDUX_ERROR_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(REDUX_ERROR_INTERNAL, error.what());
  } catch (...) {
    return record(REDUX_ERROR_INTERNAL, "an unknown exception");
  }
}

}  // namespace redux::core

const char* redux_last_error() { return redux::core::last_message.data(); }
int redux_last_cuda_error() { return redux::core::last_cuda_error; }
