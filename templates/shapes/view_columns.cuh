// Strategy `view_columns`: `columns`, over any view whose innermost dimension is kept.
#pragma once

#include "templates/shapes/columns.cuh"
#include "templates/source/view.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
using ViewColumns = Columns<Op, Tuning, ViewArguments>;

}  // namespace redux::kernel
