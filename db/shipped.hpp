// The winners that come with the library: the JSON files in db/shipped/, packed at build time.
#pragma once

#include <string_view>

namespace redux::db {

// The bytes of a table with no cubins.
std::string_view shipped_image();

}  // namespace redux::db
