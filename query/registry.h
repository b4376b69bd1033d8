// The operations of one kind, each of which adds itself from its own file.
#pragma once

#include <vector>

namespace faro::query {

template <class Operation>
std::vector<Operation>& Registered() {
  static std::vector<Operation> operations;
  return operations;
}

// For a constant at namespace scope.
template <class Operation>
bool Register(const Operation& operation) noexcept {
  Registered<Operation>().push_back(operation);
  return true;
}

}  // namespace faro::query
