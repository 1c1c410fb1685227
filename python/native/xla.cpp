#include "python/native/xla.hpp"

#include <cstring>
#include <stdexcept>
#include <string_view>

#include "python/native/map_call.hpp"
#include "python/native/xla_structs.hpp"

namespace redux::python {
namespace {

using namespace xla;

// It changes with the meaning of the words.
constexpr std::string_view attribute_tag = "redux call 3";

std::string_view attribute_in(const AttributeList& attributes) {
  const bool is_string = attributes.count == 1 && attributes.kinds[0] == string_attribute;
  return is_string ? std::string_view(attributes.values[0]->data, attributes.values[0]->size) : "";
}

std::vector<void*> addresses_in(const auto& buffers) {
  std::vector<void*> addresses(buffers.count);
  for (std::size_t i = 0; i < addresses.size(); ++i) addresses[i] = buffers.address(i);
  return addresses;
}

Words words_in(std::string_view rest) {
  const auto take_text = [&] {
    std::string text(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return text;
  };
  const std::string tag = take_text();
  const std::string name = take_text();
  const std::string source = take_text();
  if (tag != attribute_tag || rest.size() < sizeof(Heading)) {
    throw std::invalid_argument("this program was traced with another release of redux");
  }
  Words words(rest.size() / sizeof(std::int64_t));
  std::memcpy(words.data(), rest.data(), words.size() * sizeof(std::int64_t));
  // The code of a user's operator holds only in the process that defined it.
  if (!source.empty())
    words[offsetof(Heading, op) / sizeof(std::int64_t)] = core::define_operator({name, source});
  return words;
}

// Gives an error, or null.
void* handle(Frame* frame) try {
  if (const auto* query = static_cast<MetadataQuery*>(frame->extensions);
      query && query->kind == MetadataQuery::its_kind) {
    query->metadata->version = {};
    // XLA retires old minor versions, though none has changed what is declared here.
    if (frame->api) query->metadata->version.minor_number = frame->api->version.minor_number;
    query->metadata->traits = 0;
    return nullptr;
  }
  StreamQuery stream{{}, frame->context};
  if (void* error = frame->api->get_stream(&stream)) return error;
  const std::string_view attribute = attribute_in(frame->attributes);
  if (attribute.starts_with('{')) {
    MapCall(std::string(attribute))
        .run(addresses_in(frame->inputs), {}, addresses_in(frame->outputs), stream.stream);
    return nullptr;
  }
  const Call call(words_in(attribute));
  call.run({frame->inputs.address(0),
            frame->inputs.address(1),
            {frame->outputs.address(0), frame->outputs.address(1)}},
           stream.stream);
  return nullptr;
} catch (const std::exception& error) {
  NewError made{{}, error.what()};
  return frame->api->make_error(&made);
}

}  // namespace

std::string xla_attribute(const Words& words, const std::string& name, const std::string& source) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()),
                               words.size() * sizeof(std::int64_t));
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}", '\0', attribute_tag, name, source, bytes);
}

void* xla_handler() { return reinterpret_cast<void*>(&handle); }

}  // namespace redux::python
