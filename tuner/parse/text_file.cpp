#include "tuner/parse/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <system_error>

#include "runtime/src/problem/error.hpp"
#include "runtime/src/system/files.hpp"

namespace redux::tuner {
namespace {

// Its byte-order mark gives the order. Empty if it is not valid.
std::optional<std::string> from_utf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (std::bit_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), "cannot read UTF-16 on this machine");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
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
  const bool is_utf16 = bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe");
  if (is_utf16 && bytes.size() > limits::utf16_file.most) {
    refuse_file(file, limits::utf16_file.refusal());
  }
  std::optional<std::string> text = is_utf16 ? from_utf16(std::move(bytes)) : std::move(bytes);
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
