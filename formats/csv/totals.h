// Whether a table's last row holds the sums of those above it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace faro {

class TotalsEvidence {
 public:
  enum class Verdict : uint8_t {
    kData,
    kPerhapsTotals,  // It stays in the table, as a doubtful guess.
    kTotals,
  };

  // `is_apart` is whether a blank line stands above it.
  TotalsEvidence(std::span<const std::string> last_row, bool is_apart);

  // False once no further row could make it totals.
  bool IsOpen() const { return is_open_; }
  void AddRowAbove(std::span<const std::string_view> cells);

  // From some of the rows above: whether all of them are worth a look.
  bool IsSuspect() const;
  // From all the rows above.
  Verdict Exactly() const;
  // From rows that are this share of the table's bytes.
  Verdict Estimated(double share) const;

 private:
  // The numbers of a column, read with one decimal mark.
  struct Sums {
    std::optional<double> last;
    double unit = 1;  // Of its last digit.
    double sum = 0;
    double magnitudes = 0;
    double largest = 0;
    double previous = 0;
    uint64_t addends = 0;  // Those that are not zero.

    bool AddsUp() const;
    bool Dominates() const;
  };
  struct Column {
    std::string last;
    std::array<Sums, 2> by_mark;
    bool is_number = false;
    bool is_full_above = true;
    bool has_only_values_above = true;
  };

  bool StandsOut() const;

  std::vector<Column> columns_;
  bool is_apart_;
  bool is_open_ = false;
  bool has_known_label_ = false;
  bool has_label_ = false;
  bool has_other_text_ = false;  // A second label, or a date.
  uint64_t rows_ = 0;
};

}  // namespace faro
