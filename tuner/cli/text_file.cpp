#include "tuner/cli/text_file.hpp"

#include <cstring>

#include "runtime/src/files.hpp"
#include "runtime/src/model/error.hpp"

namespace redux::tuner {
namespace {

// Empty if it is not valid.
std::optional<std::string> from_utf16(std::string_view bytes, bool is_big_endian) try {
  if (bytes.size() % 2 != 0) return std::nullopt;
  std::u16string units;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[is_big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[is_big_endian ? i + 1 : i]);
    units += char16_t(high << 8 | low);
  }
  return std::filesystem::path(units).string();  // the standard library's one living converter
} catch (const std::filesystem::filesystem_error&) {
  return std::nullopt;
}

std::optional<std::string> as_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return from_utf16(bytes, /*is_big_endian=*/false);
  if (bytes.starts_with("\xfe\xff")) return from_utf16(bytes, /*is_big_endian=*/true);
  return std::string(bytes);
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file) {
  const std::optional<std::string> bytes = core::read_file(file);
  if (!bytes) core::fail(REDUX_BAD_TABLE, "{}: cannot read it: {}", file.string(), strerror(errno));
  const std::optional<std::string> text = as_utf8(*bytes);
  if (!text || text->find('\0') != std::string::npos) {
    core::fail(REDUX_BAD_TABLE, "{}: not a text file; save it as text in UTF-8", file.string());
  }

  std::string clean;
  for (std::string_view rest = *text; !rest.empty();) {
    if (rest.starts_with("\xef\xbb\xbf")) {  // files that were joined have several
      rest.remove_prefix(3);
    } else {
      clean += rest.front() == '\r' ? '\n' : rest.front();
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    }
  }
  if (clean.ends_with('\x1a')) clean.pop_back();  // DOS's end of file
  return clean;
}

}  // namespace redux::tuner
