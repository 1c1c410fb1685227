#include "python/native/dlpack.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <vector>

namespace redux::python {

namespace nb = nanobind;

void bind_dlpack(nb::module_& module) {
  using Taken = nb::ndarray<nb::ro>;
  module.def("read_dlpack", [](const nb::capsule& capsule) {
    // nanobind tells of a read-only array only by refusing it as a writable one.
    nb::ndarray<> writable;
    const bool is_read_only = !nb::try_cast(capsule, writable);
    Taken array = is_read_only ? nb::cast<Taken>(capsule) : Taken(writable);
    const nb::dlpack::dtype dtype = array.dtype();
    const std::vector shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
    const std::vector strides(array.stride_ptr(), array.stride_ptr() + array.ndim());
    const auto address = reinterpret_cast<std::uintptr_t>(array.data());
    const nb::capsule owner(new Taken(std::move(array)),
                            [](void* held) noexcept { delete static_cast<Taken*>(held); });
    return nb::make_tuple(owner, address, shape, strides, nb::make_tuple(dtype.code, dtype.bits),
                          dtype.lanes, is_read_only);
  });

  module.def("write_dlpack",
             [](nb::handle owner, std::uintptr_t address, const std::vector<std::size_t>& shape,
                const std::vector<std::int64_t>& strides, std::uint8_t code, std::uint8_t bits,
                int device) {
               // NOLINTNEXTLINE(performance-no-int-to-ptr): a device address
               return nb::ndarray<nb::array_api>(reinterpret_cast<void*>(address), shape.size(),
                                                 shape.data(), owner, strides.data(),
                                                 {code, bits, 1}, nb::device::cuda::value, device);
             });
}

}  // namespace redux::python
