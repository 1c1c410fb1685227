// Text files that the build copies into the program.
#pragma once

#include <span>

namespace redux::core {

struct EmbeddedFile {
  const char* path;  // from the project's root
  const char* text;
};

std::span<const EmbeddedFile> embedded_templates();

}  // namespace redux::core
