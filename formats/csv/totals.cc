#include "formats/csv/totals.h"

#include <algorithm>
#include <cmath>

#include "formats/csv/reading.h"
#include "formats/values/cell_reader.h"

namespace faro {
namespace {

constexpr std::array kDecimalMarks = {'.', ','};

// The odds against sums that agree by chance, as powers of two.
constexpr double kBitsWorthADoubt = 2.5;
constexpr double kBitsIfItStandsOut = 6;
constexpr double kBitsThatSettle = 20;

constexpr uint64_t kRowsForEstimate = 16;
constexpr double kErrorOfEstimate = 4;

// A label in any other language only needs more from the numbers.
bool IsKnownLabel(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"total", "totals", "totale", "totaal", "totalt", "totali",   "totaux",    "sum",
       "summe", "summa",  "suma",   "somme",  "soma",   "gesamt",   "insgesamt", "gesamtergebnis",
       "razem", "celkem", "spolu",  "toplam", "jumlah", "yhteensä", "összesen",  "итого",
       "Итого", "всего",  "Всего",  "разом",  "Разом",  "Σύνολο",   "合計",      "合计",
       "总计",  "総計",   "總計",   "합계",   "총계",   "المجموع",  "overall"});
  if (std::ranges::count(cell, ' ') > 3) return false;
  const std::string folded = Fold(cell);
  for (size_t begin = 0; begin < folded.size();) {
    const size_t end = std::min(folded.find_first_of(" :*()=", begin), folded.size());
    if (std::ranges::count(kWords, std::string_view(folded).substr(begin, end - begin)) != 0)
      return true;
    begin = end + 1;
  }
  return false;
}

double ApproximateValue(const Number& number) {
  double value = 0;
  for (const char digit : number.digits) value = 10 * value + (digit - '0');
  if (number.exponent != 0) value *= std::pow(10.0, number.exponent);
  return number.negative ? -value : value;
}

}  // namespace

// A spreadsheet adds what it holds, and shows each number rounded.
bool TotalsEvidence::Sums::AddsUp() const {
  const double rounding = unit < 1 && std::abs(last.value_or(0)) > 1000 * unit
                              ? unit * std::sqrt(static_cast<double>(addends))
                              : unit / 2;
  return last && addends >= 2 && std::abs(*last - sum) < rounding + magnitudes * 1e-12;
}

bool TotalsEvidence::Sums::Dominates() const {
  return last && addends >= 2 && std::abs(*last) >= magnitudes;
}

TotalsEvidence::TotalsEvidence(std::span<const std::string> last_row, bool is_apart)
    : is_apart_(is_apart) {
  std::string scratch;
  std::string_view label;
  for (const std::string& cell : last_row) {
    Column& column = columns_.emplace_back();
    const std::string_view text = Trim(cell);
    if (text == "-" || IsMissingWord(text)) continue;
    column.last = text;
    for (size_t mark = 0; mark < kDecimalMarks.size(); ++mark) {
      const std::optional<Number> number = ParseNumber(text, kDecimalMarks.at(mark), scratch);
      if (!number) continue;
      column.by_mark.at(mark) = {ApproximateValue(*number),
                                 std::pow(10.0, std::min(number->exponent, 0))};
      column.is_number = is_open_ = true;
    }
    if (column.is_number || text.empty()) continue;
    has_other_text_ = has_other_text_ || (!label.empty() && label != text) || IsNumberOrDate(text);
    has_known_label_ = has_known_label_ || IsKnownLabel(text);
    label = text;
  }
  has_label_ = !label.empty();
  is_open_ = is_open_ && (!has_other_text_ || has_known_label_);
}

void TotalsEvidence::AddRowAbove(std::span<const std::string_view> cells) {
  std::string scratch;
  bool repeats_label = has_label_;
  ++rows_;
  for (size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    const std::string_view text = i < cells.size() ? Trim(cells[i]) : "";
    column.is_full_above = column.is_full_above && !text.empty() && !IsMissingWord(text);
    if (!column.is_number && !column.last.empty()) {
      repeats_label = repeats_label && text == column.last;
      column.has_only_values_above =
          column.has_only_values_above && (rows_ > kRowsForEstimate || IsNumberOrDate(text));
    }
    for (size_t mark = 0; mark < kDecimalMarks.size(); ++mark) {
      Sums& sums = column.by_mark.at(mark);
      const std::optional<Number> number =
          sums.last ? ParseNumber(text, kDecimalMarks.at(mark), scratch) : std::nullopt;
      if (!number || number->digits.empty()) continue;
      sums.previous = ApproximateValue(*number);
      sums.sum += sums.previous;
      sums.magnitudes += std::abs(sums.previous);
      sums.largest = std::max(sums.largest, std::abs(sums.previous));
      ++sums.addends;
    }
  }
  is_open_ = is_open_ && !repeats_label;
}

// Whether it differs from the rows above in more than its numbers.
bool TotalsEvidence::StandsOut() const {
  return is_apart_ || std::ranges::any_of(columns_, [](const Column& column) {
           return !column.is_number &&
                  (column.last.empty() ? column.is_full_above : column.has_only_values_above);
         });
}

bool TotalsEvidence::IsSuspect() const {
  return is_open_ && (has_known_label_ || StandsOut() ||
                      std::ranges::any_of(columns_, [](const Column& column) {
                        return std::ranges::any_of(column.by_mark, &Sums::Dominates);
                      }));
}

TotalsEvidence::Verdict TotalsEvidence::Exactly() const {
  if (!is_open_) return Verdict::kData;
  double bits = 0;
  size_t agreeing = 0;
  size_t differing = 0;  // Such as means, or shares.
  bool is_greatest = false;
  for (const Column& column : columns_) {
    const Sums& sums =
        column.by_mark[column.by_mark[0].AddsUp() || !column.by_mark[1].last ? 0 : 1];
    is_greatest = is_greatest || (sums.last && sums.addends != 0 && *sums.last > sums.largest);
    if (!sums.AddsUp()) {
      differing += sums.addends >= 2 ? 1 : 0;
      continue;
    }
    ++agreeing;
    // 1, 2, 3 and 1, 1, 2, 4, 8 add up too.
    const auto is_previous = [&](double part) {
      return std::abs(sums.previous - part) < sums.unit / 100;
    };
    if (is_previous(sums.sum / 2) || (sums.addends == 2 && is_previous(sums.sum * 2 / 3))) continue;
    bits += std::log2(std::max(sums.magnitudes / sums.unit, 1.0)) +
            2 * static_cast<double>(std::min<uint64_t>(sums.addends, 10) - 2);
  }
  if (has_known_label_ && agreeing != 0) return Verdict::kTotals;
  if (has_known_label_)
    return is_greatest && !has_other_text_ ? Verdict::kPerhapsTotals : Verdict::kData;
  const bool stands_out = StandsOut();
  if (agreeing == 0 || (differing > agreeing && !stands_out && bits < kBitsThatSettle))
    return Verdict::kData;
  if (bits >= (stands_out ? kBitsIfItStandsOut : kBitsThatSettle) && (stands_out || rows_ > 2))
    return Verdict::kTotals;
  return stands_out || bits >= kBitsWorthADoubt ? Verdict::kPerhapsTotals : Verdict::kData;
}

TotalsEvidence::Verdict TotalsEvidence::Estimated(double share) const {
  if (!is_open_) return Verdict::kData;
  bool dominates = false;
  bool is_near = false;
  for (const Column& column : columns_) {
    for (const Sums& sums : column.by_mark) {
      if (rows_ < kRowsForEstimate || !sums.Dominates()) continue;
      const double ratio = sums.last.value_or(0) * share / sums.sum;
      dominates = true;
      is_near = is_near || (ratio < kErrorOfEstimate && ratio > 1 / kErrorOfEstimate);
    }
  }
  if ((has_known_label_ && dominates) || (is_near && StandsOut())) return Verdict::kTotals;
  return (has_known_label_ && !has_other_text_) || is_near ? Verdict::kPerhapsTotals
                                                           : Verdict::kData;
}

}  // namespace faro
