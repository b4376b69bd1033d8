// The fast paths for cells, against the general readers.
#include "formats/values/short_number.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <random>

#include "formats/values/date.h"
#include "formats/values/short_numbers.h"
#include "formats/values/typed_cell.h"

namespace faro {
namespace {

constexpr int kCases = 100'000;

class ShortNumberTest : public testing::Test {
 protected:
  size_t Below(size_t limit) { return random_() % limit; }

  std::string Digits(size_t most) {
    std::string digits(Below(most + 1), '0');
    for (char& digit : digits) digit = Below(4) == 0 ? '0' : static_cast<char>('0' + Below(10));
    return digits;
  }

  std::string AnyDecimal() {
    const size_t most = Below(2) == 0 ? 4 : 12;
    return Spoil((Below(3) == 0 ? "-" : "") + Digits(most) +
                 std::array{"", ".", ".", ","}[Below(4)] + Digits(most));
  }

  std::string AnyMoment() {
    std::string text = fmt::format("{:04}-{:02}-{:02}", Below(2) == 0 ? 2024 : Below(10'000),
                                   Below(14), Below(33));
    if (Below(4) == 0) return Spoil(text);
    text += fmt::format("{}{:02}:{:02}:{:02}", "T "[Below(2)], Below(25), Below(61), Below(62));
    if (Below(2) == 0) text += '.' + Digits(11);
    return Spoil(text + std::array<std::string, 3>{"", "Z",
                                                   fmt::format("{}{:02}:{:02}", "+-"[Below(2)],
                                                               Below(25), Below(61))}[Below(3)]);
  }

  // The padding is digits, which no parser may take.
  std::string_view Padded(const std::string& text) {
    padded_ = text + std::string(raw::kPadding, '7');
    return {padded_.data(), text.size()};
  }

  static void ExpectTheSame(ShortNumber quick, const std::optional<Number>& general,
                            const std::string& text) {
    ASSERT_TRUE(general) << text;
    std::string digits;
    const Number found = Lengthen(quick, digits);
    ASSERT_EQ(std::tuple(found.digits, found.exponent, found.negative),
              std::tuple(general->digits, general->exponent,
                         general->negative && !general->digits.empty()))
        << text;
    if (!FitsKeyWord(quick)) return;
    std::string key(EncodedSize(*general), '\0');
    ASSERT_EQ(EncodeNumber(key.data(), *general), key.data() + 8) << text;
    ASSERT_EQ(KeyWord(quick), raw::Prefix(key.data(), 8)) << text;
  }

 private:
  std::string Spoil(std::string text) {
    if (!text.empty() && Below(5) == 0) text[Below(text.size())] = static_cast<char>(Below(256));
    return text;
  }

  std::mt19937_64 random_{1};  // NOLINT(cert-msc*): the cases are to be the same each time.
  std::string padded_;
};

TEST_F(ShortNumberTest, ADecimalHasTheValueThePlacesAndTheKeyThatTheGeneralReaderGives) {
  int accepted = 0;
  for (int i = 0; i < kCases && !HasFailure(); ++i) {
    const std::string text = AnyDecimal();
    const char mark = ".,"[i % 2];
    std::string scratch;
    ShortNumber number;
    if (ParseShortNumber(Padded(text), '\0', number))
      ExpectTheSame(number, ParseNumber(text, mark, scratch), text);
    if (!ParseShortNumber(Padded(text), mark, number)) continue;
    ++accepted;
    ExpectTheSame(number, ParseNumber(text, mark, scratch), text);
  }
  EXPECT_GT(accepted, kCases / 4);
}

TEST_F(ShortNumberTest, AColumnGivesWhatItsCellsDoAtEveryInstructionSet) {
  std::vector<std::string> texts(5000);
  std::vector<raw::Cell> cells;
  for (std::string& text : texts) {
    text = AnyDecimal();
    const size_t size = text.size();
    cells.emplace_back(text.append(raw::kPadding, "7.-"[Below(3)]).data(), size);
  }
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    for (const char mark : {'.', ',', '\0'}) {
      std::vector<ShortNumber> numbers(cells.size());
      ParseShortNumbers(cells.data(), 1, mark, numbers);
      for (size_t i = 0; i < cells.size(); ++i) {
        ShortNumber number;
        const bool is_short = ParseShortNumber(cells[i].View(), mark, number);
        EXPECT_TRUE(is_short ? numbers[i] == number : numbers[i].places == kNotShort)
            << cells[i].View();
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(ShortNumberTest, SoHasAnIsoTime) {
  int accepted = 0;
  IsoMomentParser parse;
  for (int i = 0; i < kCases && !HasFailure(); ++i) {
    const std::string text = AnyMoment();
    std::string scratch;
    ShortNumber seconds;
    if (!parse(Padded(text), seconds)) continue;
    ++accepted;
    ExpectTheSame(seconds, ParseDate(text, i % 2 == 0, scratch), text);
  }
  EXPECT_GT(accepted, kCases / 4);
}

// A space before a cell sends it the general way.
TEST_F(ShortNumberTest, ATypedCellIsTheSameEitherWay) {
  using enum raw::ColumnRequest::Form;
  CellReader reader;
  for (int i = 0; i < kCases / 10; ++i) {
    const auto form = std::array{kInteger, kReal, kMicroseconds}[Below(3)];
    const Column column{.type = form == kMicroseconds ? ColumnType::kDate : ColumnType::kNumber,
                        .mark = DecimalMark::kPoint};
    const auto read = [&](const std::string& cell) -> std::optional<uint64_t> {
      try {
        return ReadTypedCell(reader, {.form = form, .least = -999, .most = 99'999}, column,
                             Padded(cell));
      } catch (const Error&) {
        return std::nullopt;
      }
    };
    const std::string text = form == kMicroseconds ? AnyMoment() : AnyDecimal();
    ASSERT_EQ(read(text), read(' ' + text)) << text;
  }
}

}  // namespace
}  // namespace faro
