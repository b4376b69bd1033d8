// Lets long work be stopped from outside.
#pragma once

#include <functional>

namespace faro {

// The work calls it often, and lets whatever it throws pass.
using Checkpoint = std::function<void()>;

}  // namespace faro
