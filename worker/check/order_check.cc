// Whether the sort comparator is an order at all.
#include <faro/detail/stable_sort.h>
#include <fmt/format.h>

#include <numeric>

#include "common/protocol/reporting.h"
#include "worker/check/key_checks.h"

namespace faro {
namespace {

using raw::Answer;
using raw::Relation;
using Result = std::optional<proto::Warning>;

enum class Order : uint8_t { kBefore, kEqual, kAfter, kUnordered, kBothBefore };

Order Mirror(Order order) {
  if (order == Order::kBefore) return Order::kAfter;
  return order == Order::kAfter ? Order::kBefore : order;
}

std::string_view Words(Order order) {
  if (order == Order::kEqual) return "equals";
  if (order == Order::kUnordered) return "is neither before, equal to nor after";
  return order == Order::kAfter ? "sorts after" : "sorts before";
}

// Keys are named by their places in `order_`.
class OrderCheck {
 public:
  OrderCheck(OpenJob& job, const Sample& sample, bool thorough)
      : job_(job), sample_(sample), thorough_(thorough), order_(sample.Size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  Result Run() {
    if (auto finding = CheckNeighbours()) return finding;
    if (!descent_) return CheckDistantKeys();

    // That is proof already, but three keys in a ring show the fault better.
    Result disorder =
        Found("transitive",
              fmt::format("{},\nyet the sort, going by its answers for other keys, put it first",
                          Claim(*descent_, Order::kAfter, *descent_ + 1)),
              {*descent_, *descent_ + 1});
    detail::StableSort(order_, [this](uint32_t a, uint32_t b) {
      return SortsBefore(job_, sample_[a], sample_[b]);
    });
    if (auto finding = CheckNeighbours()) return finding;
    Result ring = descent_ ? Result() : CheckDistantKeys();
    return ring ? ring : disorder;
  }

 private:
  uint32_t Size() const { return sample_.Size(); }
  raw::Record At(uint32_t place) const { return sample_[order_[place]]; }
  std::string Key(uint32_t place) const { return job_.Describe(At(place)).key(); }
  std::string Claim(uint32_t a, Order order, uint32_t b) const {
    return fmt::format("{} {} {}", Key(a), Words(order), Key(b));
  }

  Order Compare(uint32_t a, uint32_t b) {
    const Answer answer = job_.Ask(Relation::kSort, At(a), At(b));
    form_ = answer.form;
    if (form_ == Answer::Form::kUnordered) return Order::kUnordered;
    if (form_ != Answer::Form::kBool) {
      if (answer.value == 0) return Order::kEqual;
      return answer.value < 0 ? Order::kBefore : Order::kAfter;
    }
    const bool after = SortsBefore(job_, At(b), At(a));
    if (answer.value != 0) return after ? Order::kBothBefore : Order::kBefore;
    return after ? Order::kAfter : Order::kEqual;
  }

  // Also ranks the keys, which holds if no neighbours are in descending order.
  Result CheckNeighbours() {
    descent_.reset();
    ranks_.assign(Size(), 0);
    for (uint32_t b = 0; b < Size(); ++b) {
      if (const Order order = Compare(b, b); order != Order::kEqual)
        return NotEqualToItself(b, order);
      if (b == 0) continue;
      const uint32_t a = b - 1;
      const Order order = Compare(a, b);
      if (order == Order::kUnordered) return Found("total", Claim(a, order, b), {a, b});
      const Order back = form_ == Answer::Form::kBool ? Mirror(order) : Compare(b, a);
      if (order == Order::kBothBefore || back != Mirror(order)) {
        return Found(
            "antisymmetric",
            fmt::format("{},\nbut the other way round, {}", Claim(a, order, b), Claim(b, back, a)),
            {a, b});
      }
      if (order == Order::kAfter && !descent_) descent_ = a;
      ranks_[b] = ranks_[a] + (order == Order::kEqual ? 0 : 1);
    }
    return std::nullopt;
  }

  Order Implied(uint32_t a, uint32_t b) const {
    return ranks_[a] == ranks_[b] ? Order::kEqual : Order::kBefore;
  }

  // A few keys meet all later ones, and every key meets some at doubling distances.
  Result CheckDistantKeys() {
    const uint64_t probes = ProbeCount(Size(), thorough_);
    for (uint64_t probe = 0; probe < probes; ++probe) {
      if (auto finding = CheckLaterKeys(static_cast<uint32_t>(probe * Size() / probes))) {
        return finding;
      }
    }
    for (uint32_t a = 0; a < Size(); ++a) {
      for (uint32_t gap = thorough_ ? 2 : 2U << a % 6; a + gap < Size(); gap *= 2) {
        if (Compare(a, a + gap) != Implied(a, a + gap)) return CheckLaterKeys(a);
        if (!thorough_) break;
      }
    }
    return std::nullopt;
  }

  // The first key that is not where the neighbours imply makes a proof with the one before it.
  Result CheckLaterKeys(uint32_t a) {
    for (uint32_t c = a + 2; c < Size(); ++c) {
      const Order order = Compare(a, c);
      if (order == Implied(a, c)) continue;
      if (order == Order::kBothBefore) {
        return Found("antisymmetric",
                     fmt::format("{} and {} each sort before the other", Key(a), Key(c)), {a, c});
      }
      const uint32_t b = c - 1;
      return Found("transitive",
                   fmt::format("{},\nand {},\nbut {}", Claim(a, Implied(a, b), b),
                               Claim(b, Implied(b, c), c), Claim(a, order, c)),
                   {a, b, c});
    }
    return std::nullopt;
  }

  Result NotEqualToItself(uint32_t key, Order order) const {
    Result finding = Found(order == Order::kUnordered ? "total" : "antisymmetric",
                           fmt::format("{} {} itself", Key(key), Words(order)), {key});
    if (form_ != Answer::Form::kBool && HoldsNan(key)) return finding;
    finding->set_effect(
        "equal keys can lose their input order, and are told apart where\nthis comparator also "
        "groups them");
    finding->set_fix(form_ == Answer::Form::kBool
                         ? "return false for equal keys: write < where it has <=, and > for >="
                         : "return 0 for equal keys, as a <=> b and faro::Compare(a, b) do");
    return finding;
  }

  bool HoldsNan(uint32_t place) const {
    const proto::RecordText text = job_.Describe(At(place));
    return std::ranges::any_of(text.fields(), [](const std::string& field) {
      return field.find('"') == std::string::npos && field.find("nan") != std::string::npos;
    });
  }

  std::string FixFor(std::initializer_list<uint32_t> keys) const {
    if (std::ranges::any_of(keys, [this](uint32_t key) { return HoldsNan(key); })) {
      return "NaN is neither less nor greater than any number:\n"
             "compare with faro::Compare(a, b), which puts it last";
    }
    if (form_ == Answer::Form::kNumber) {
      return "if it subtracts, the difference can overflow or be rounded:\n"
             "return a <=> b or faro::Compare(a, b), one field after another";
    }
    return "compare exactly, and look at a field only when those before it are equal,\n"
           "as std::tie(a.x, a.y) <=> std::tie(b.x, b.y) does";
  }

  Result Found(std::string_view property, std::string evidence,
               std::initializer_list<uint32_t> keys) const {
    return Finding(kComparatorInconsistent, "the sort comparator contradicts itself",
                   std::move(evidence),
                   fmt::format("an order that is not {} cannot be sorted: records can be out of\n"
                               "place and groups torn, differently with each --memory or split",
                               property),
                   FixFor(keys));
  }

  OpenJob& job_;
  const Sample& sample_;
  bool thorough_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> ranks_;
  std::optional<uint32_t> descent_;  // The first key that sorts after the next.
  Answer::Form form_{};
};

Result FindKeyOutsideItsGroup(OpenJob& job, const Sample& sample) {
  for (uint32_t i = 0; i < sample.Size(); ++i) {
    if (GroupTogether(job, sample[i], sample[i])) continue;
    return Finding(kComparatorInconsistent, "the grouping comparator contradicts itself",
                   fmt::format("{} does not group with itself", job.Describe(sample[i]).key()),
                   "records with this very key each get a reduce call of their own",
                   "return 0 for keys that belong together, as faro::Compare(a.x, b.x) does,\n"
                   "even for NaN");
  }
  return std::nullopt;
}

// Looks within each run of neighbours that group together, and at the key after it.
Result FindIntransitiveGrouping(OpenJob& job, const Sample& sample) {
  const auto together = [&](uint32_t a, uint32_t b) {
    return GroupTogether(job, sample[a], sample[b]);
  };
  const auto found = [&](uint32_t shared, uint32_t a, uint32_t b) {
    const auto key = [&](uint32_t place) { return job.Describe(sample[place]).key(); };
    return Finding(
        kComparatorInconsistent, "the grouping comparator is not transitive",
        fmt::format("{} groups with both {} and {},\nbut those two do not group together",
                    key(shared), key(a), key(b)),
        "each key is compared only with the one before it, so whether two keys share a\n"
        "group depends on which others lie between them",
        "compare something that all of a group's keys share, as a.time / 60 <=> b.time / 60\n"
        "does; to cut at gaps, group by the rest and find the gaps in the reducer");
  };
  for (uint32_t first = 0, next = 1; next < sample.Size(); ++next) {
    const uint32_t last = next - 1;
    const bool continues = together(last, next);
    if (first != last && together(first, next) != continues)
      return continues ? found(last, first, next) : found(first, last, next);
    if (!continues) first = next;
  }
  return std::nullopt;
}

}  // namespace

Result FindInconsistency(OpenJob& job, const Sample& sample, bool thorough) {
  if (!job.SortsBytes()) {
    if (auto finding = OrderCheck(job, sample, thorough).Run()) return finding;
  }
  // Only its zeros count, so it need not be an order.
  if (job.Traits().grouped_by != raw::GroupedBy::kGroupComparator) return std::nullopt;
  if (auto finding = FindKeyOutsideItsGroup(job, sample)) return finding;
  // Some jobs chain near keys on purpose, so only --check speaks of it.
  return thorough ? FindIntransitiveGrouping(job, sample) : std::nullopt;
}

}  // namespace faro
