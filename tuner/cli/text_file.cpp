#include "tuner/cli/text_file.hpp"

#include <algorithm>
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

[[noreturn]] void refuse_file(const std::filesystem::path& file, const std::string& cause) {
  core::fail(REDUX_ERROR_BAD_TABLE, "{}: {}", file.string(), cause);
}

// In place and a stretch at a time, since the text may be large. `to` is no longer than `from`.
void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::size_t found = text.find(from);
  if (found == std::string::npos) return;
  char* end = text.data() + found;
  while (found < text.size()) {
    const std::size_t start = found + from.size();
    found = std::min(text.find(from, start), text.size());
    end = std::copy(to.begin(), to.end(), end);
    std::memmove(end, text.data() + start, found - start);
    end += found - start;
  }
  text.resize(end - text.data());
}

}  // namespace

std::string as_text(const std::filesystem::path& file, std::string bytes) {
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  const bool is_utf16 = is_big_endian || bytes.starts_with("\xff\xfe");
  if (is_utf16 && bytes.size() > limits::utf16_file.most) {
    refuse_file(file, limits::utf16_file.refusal());
  }
  std::optional<std::string> text = is_utf16 ? from_utf16(bytes, is_big_endian) : std::move(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    refuse_file(file, "not a text file; save it as text in UTF-8");
  }
  replace_all(*text, "\xef\xbb\xbf", "");  // files that were joined have several
  replace_all(*text, "\r\n", "\n");
  replace_all(*text, "\r", "\n");
  if (text->ends_with('\x1a')) text->pop_back();  // DOS's end of file
  return *std::move(text);
}

std::string read_text_file(const std::filesystem::path& file, const limits::Limit& limit) {
  std::optional<std::string> bytes = core::read_file(file, limit.most);
  if (bytes) return as_text(file, *std::move(bytes));
  refuse_file(file,
              errno == EFBIG ? limit.refusal() : std::string("cannot read it: ") + strerror(errno));
}

}  // namespace redux::tuner
