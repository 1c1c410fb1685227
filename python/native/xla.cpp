// XLA's foreign function interface is a C ABI whose structs only grow. The few that we need are
// declared here, as far as we use them, so that the build needs no JAX.
#include "python/native/xla.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#include "python/native/call.hpp"

namespace redux::python {
namespace {

template <class Struct>
struct Sized {
  std::size_t struct_size = sizeof(Struct);
  void* extensions = nullptr;
};

struct Version : Sized<Version> {
  int major_number = 0;
  int minor_number = 1;
};

struct NewError : Sized<NewError> {
  const char* message;
  int code = 13;  // "internal"
};

struct StreamQuery : Sized<StreamQuery> {
  void* context;
  redux_stream stream = nullptr;
};

struct Api : Sized<Api> {
  Version version;
  void* internals;
  void* (*make_error)(NewError*);
  void* unused[3];
  void* (*get_stream)(StreamQuery*);
};

struct Buffer : Sized<Buffer> {
  int dtype;
  void* data;
};

struct BufferList : Sized<BufferList> {
  std::int64_t count;
  int* kinds;
  Buffer** buffers;

  void* address(int i) const { return i < count ? buffers[i]->data : nullptr; }
};

struct Bytes {
  const char* data;
  std::size_t size;
};

struct AttributeList : Sized<AttributeList> {
  std::int64_t count;
  int* kinds;
  Bytes** names;
  Bytes** values;
};

struct Frame : Sized<Frame> {
  const Api* api;
  void* context;
  int stage;
  BufferList inputs;
  BufferList outputs;
  AttributeList attributes;
};

// A frame with this extension only asks what the handler was built for.
struct MetadataQuery {
  static constexpr int its_kind = 1;

  struct Metadata {
    std::size_t struct_size;
    Version version;
    std::uint32_t traits;
  };

  std::size_t struct_size;
  int kind;
  void* next;
  Metadata* metadata;
};

Request request_in(const AttributeList& attributes) {
  constexpr int string_kind = 4;
  if (attributes.count != 1 || attributes.kinds[0] != string_kind ||
      attributes.values[0]->size <= sizeof(Request)) {
    throw std::invalid_argument("this program was traced with another release of redux");
  }
  const auto [data, size] = *attributes.values[0];
  Request request{};
  std::memcpy(&request, data, sizeof request);
  const std::string texts(data + sizeof request, data + size);
  if (const std::size_t source = texts.find('\0') + 1; source < texts.size()) {
    redux_op op{};
    check(redux_define_operator(&texts[source], texts.c_str(), &op));
    request.op = op;
  }
  return request;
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
  const Call call(request_in(frame->attributes));
  StreamQuery stream{{}, frame->context};
  if (void* error = frame->api->get_stream(&stream)) return error;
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

void* xla_handler() { return reinterpret_cast<void*>(&handle); }

}  // namespace redux::python
