// mode: the commonest value, or the least of those that tie.
#include "query/aggregates/accumulators/values.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteMode(Evaluation& of) {
  std::string key;
  KeptCell cell;
  KeptCell best;
  uint64_t count = 0;
  uint64_t most = 0;
  of.As<Values>(0).Bag().ForEachInOrder([&](std::string_view entry) {
    uint32_t key_size = 0;
    entry.remove_suffix(sizeof key_size);
    std::memcpy(&key_size, entry.data() + entry.size(), sizeof key_size);
    if (entry.substr(0, key_size) != key) {
      key = entry.substr(0, key_size);
      cell.Set({entry.data() + key_size, entry.size() - key_size - 1,
                static_cast<CellKind>(entry.back())});
      count = 0;
    }
    if (++count <= most) return;
    most = count;
    best.Set(cell.Get());
  });
  of.out.AddCell(best.Get());
}

const bool kHasMode = Register(Function{"mode", Use::Loosely, {"cells"}, &kOwnType, WriteMode});

}  // namespace
}  // namespace faro::query
