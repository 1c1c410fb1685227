// Compiles only if the structs that the package declares lie as jaxlib's do.
#include "python/native/xla_structs.hpp"

#include <xla/ffi/api/c_api.h>

using namespace redux::python::xla;

#define SAME(Ours, ours, Theirs, theirs)                                      \
  static_assert(offsetof(Ours, ours) == offsetof(XLA_FFI_##Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(XLA_FFI_##Theirs::theirs))

SAME(Version, struct_size, Api_Version, struct_size);
SAME(Version, major_number, Api_Version, major_version);
SAME(Version, minor_number, Api_Version, minor_version);
SAME(NewError, message, Error_Create_Args, message);
SAME(NewError, code, Error_Create_Args, errc);
SAME(StreamQuery, context, Stream_Get_Args, ctx);
SAME(StreamQuery, stream, Stream_Get_Args, stream);
SAME(Api, version, Api, api_version);
SAME(Api, make_error, Api, XLA_FFI_Error_Create);
SAME(Api, get_stream, Api, XLA_FFI_Stream_Get);
SAME(Buffer, data, Buffer, data);
SAME(BufferList, count, Args, size);
SAME(BufferList, buffers, Args, args);
SAME(BufferList, count, Rets, size);
SAME(BufferList, buffers, Rets, rets);
SAME(Bytes, data, ByteSpan, ptr);
SAME(Bytes, size, ByteSpan, len);
SAME(AttributeList, count, Attrs, size);
SAME(AttributeList, kinds, Attrs, types);
SAME(AttributeList, values, Attrs, attrs);
SAME(Frame, extensions, CallFrame, extension_start);
SAME(Frame, api, CallFrame, api);
SAME(Frame, context, CallFrame, ctx);
SAME(Frame, inputs, CallFrame, args);
SAME(Frame, outputs, CallFrame, rets);
SAME(Frame, attributes, CallFrame, attrs);
SAME(MetadataQuery, kind, Metadata_Extension, extension_base.type);
SAME(MetadataQuery, metadata, Metadata_Extension, metadata);
SAME(MetadataQuery::Metadata, version, Metadata, api_version);
SAME(MetadataQuery::Metadata, traits, Metadata, traits);

static_assert(sizeof(NewError) >= XLA_FFI_Error_Create_Args_STRUCT_SIZE);
static_assert(sizeof(StreamQuery) >= XLA_FFI_Stream_Get_Args_STRUCT_SIZE);
static_assert(Version{}.major_number == XLA_FFI_API_MAJOR);
static_assert(NewError{}.code == XLA_FFI_Error_Code_INTERNAL);
static_assert(MetadataQuery::its_kind == XLA_FFI_Extension_Metadata);
static_assert(string_attribute == XLA_FFI_AttrType_STRING);
