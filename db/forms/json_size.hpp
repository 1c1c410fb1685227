// Holds JSON to the limits at a glance, in a small part of the time that parsing it would take.
#pragma once

#include <string_view>

namespace redux::db {

// Throws std::invalid_argument. Whether the text is valid is left to the parser.
void check_json_size(std::string_view text);

}  // namespace redux::db
