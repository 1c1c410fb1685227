#include "runtime/src/api/table_image.hpp"

#include <redux/error.hpp>

#include "db/database.hpp"
#include "runtime/src/library/sources.hpp"

namespace redux::core {

std::string table_image_of(const std::string& file) try {
  return db::table_image(read_source({file}));
} catch (const Error& error) {
  throw redux::Error(error.status(), error.what());
}

}  // namespace redux::core
