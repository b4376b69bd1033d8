// Tables with types, as Python writes them: a function's results, or a frame. They need no Arrow.
#pragma once

#include "formats/table_format.h"

namespace faro {

TableFormat BatchesFormat();

}  // namespace faro
