// What the step before left for this one, besides its records.
#pragma once

#include <faro/raw/host.h>

#include <typeinfo>

namespace faro {
namespace detail {

// It is stored between steps, as Encode writes it.
struct Handover {
  uint32_t steps = 0;    // How many have run.
  uint32_t program = 0;  // Which of raw::Steps the last of them ran,
  uint32_t rounds = 0;   // and how many times in a row that has run.
  std::vector<std::pair<std::string, int64_t>> counters;
  std::vector<std::pair<uint64_t, std::string>> results;  // Each after the mark of its type.
};

template <class T>
uint64_t MarkOfType() {
  return std::hash<std::string_view>()(typeid(T).name());
}

}  // namespace detail

// In the first step it is empty.
class Previous {
 public:
  explicit Previous(raw::Host host)
      : handover_(detail::Decode<detail::Handover>(ApiOf(host).handover.View())) {}

  // That step's own total, or 0.
  int64_t Counter(std::string_view name) const {
    for (const auto& [own_name, value] : handover_.counters) {
      if (own_name == name) return value;
    }
    return 0;
  }

  // The values of that type which its tasks gave to out.Share, by task and then in order.
  template <class T>
  std::vector<T> Shared() const {
    std::vector<T> values;
    for (const auto& [mark, bytes] : handover_.results) {
      if (mark == detail::MarkOfType<T>())
        detail::GetPlain((bytes + std::string(raw::kPadding, 0)).data(), values.emplace_back());
    }
    return values;
  }

  // How many times in a row it has run, which is more than 1 only under Repeat.
  uint32_t Rounds() const { return handover_.rounds; }

 private:
  detail::Handover handover_;
};

}  // namespace faro
