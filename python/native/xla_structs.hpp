// XLA's foreign function interface is a C ABI whose structs only grow. The few that we need are
// declared here, as far as we use them, so that the build needs no JAX. A test compares them with
// jaxlib's own header.
#pragma once

#include <redux/redux.h>

#include <cstddef>
#include <cstdint>

namespace redux::python::xla {

constexpr int string_attribute = 4;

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

}  // namespace redux::python::xla
