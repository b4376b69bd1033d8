// How numbers and dates are read, and how every type's sort keys order.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <ctime>

#include "formats/values/cell_reader.h"
#include "formats/values/date.h"

namespace faro {
namespace {

using Texts = std::vector<std::string>;

// As in "-15e-1", or "none".
std::string Show(const std::optional<Number>& number) {
  if (!number) return "none";
  if (number->digits.empty()) return "0";
  return (number->negative ? "-" : "") + std::string(number->digits) +
         (number->exponent == 0 ? "" : "e" + std::to_string(number->exponent));
}

std::string ReadNumber(std::string_view text, char mark = '.') {
  std::string scratch;
  return Show(ParseNumber(text, mark, scratch));
}

std::string ReadDate(std::string_view text, bool day_first = true) {
  std::string scratch;
  return Show(ParseDate(text, day_first, scratch));
}

std::string Key(ColumnType type, std::string_view cell, bool descending = false) {
  Column column;
  column.type = type;
  raw::ByteBuilder key;
  raw::ByteBuilder padded;
  padded.Add(cell);
  CellReader().AddSortKey(column, descending, Cell::Of(padded.View()), key);
  return std::string(key.View());
}

// Also checks that the order survives whatever follows in a key, and that empty cells come last.
void ExpectAscending(ColumnType type, const Texts& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    for (size_t j = i + 1; j < cells.size(); ++j) {
      SCOPED_TRACE(cells[i] + " before " + cells[j]);
      EXPECT_LT(Key(type, cells[i]) + '\xFF', Key(type, cells[j]));
      EXPECT_LT(Key(type, cells[j], true) + '\xFF', Key(type, cells[i], true));
    }
    EXPECT_LT(Key(type, cells[i]), Key(type, ""));
    EXPECT_LT(Key(type, cells[i], true), Key(type, "", true));
  }
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const char* text :
       {"-1234.5", "-1,234.5", "-1 234.5", "-1'234.5", "−1234.5", "(1,234.5)", "1234.5-",
        "-$1,234.5", "$-1234.5", "-1234.5 €", "-01234.5", "-1.2345E+3", "-12345e-1"}) {
    EXPECT_EQ(ReadNumber(text), "-12345e-1") << text;
  }
  for (const char* text : {"1234,5", "+1.234,5", "1\u00A0234,5", "1\u202F234,5 €", "1,2345e3"}) {
    EXPECT_EQ(ReadNumber(text, ','), "12345e-1") << text;
  }
  EXPECT_EQ(ReadNumber("12,34,567"), "1234567");
  EXPECT_EQ(ReadNumber(".5"), "5e-1");
  EXPECT_EQ(ReadNumber("5."), "5");
  EXPECT_EQ(ReadNumber("12.5%"), "125e-3");
}

TEST(Numbers, AreNotFoundInOtherText) {
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1.2.3", "1,23", "1,2345", "0,123", "1234,567", "1 2", "--1",
        "(-1)", "0x10", "12a", "NaN", "2024-01-02", "10:30", "1e99999999999"}) {
    EXPECT_EQ(ReadNumber(text), "none") << text;
  }
}

TEST(Numbers, OrderExactlyAtAnyLength) {
  const std::string nines(70, '9');
  ExpectAscending(ColumnType::kNumber, {"-1e400",
                                        "-" + nines,
                                        "-" + nines.substr(1) + "8",
                                        "-10",
                                        "-1.01",
                                        "-1",
                                        "-1e-31",
                                        "-1e-400",
                                        "0",
                                        "1e-400",
                                        "1e-32",
                                        "1e-31",
                                        "0.1",
                                        "0.10000000000000000001",
                                        "1",
                                        "9",
                                        "10",
                                        "9007199254740992",
                                        "9007199254740993",
                                        "1e59",
                                        "1e60",
                                        nines,
                                        "1e70",
                                        "1e400"});
  EXPECT_EQ(Key(ColumnType::kNumber, "-0.0"), Key(ColumnType::kNumber, "0"));
  EXPECT_EQ(Key(ColumnType::kNumber, " 0100.0 "), Key(ColumnType::kNumber, "1e2"));
}

// Spells units × 10^scale with its point moved by some places, and an exponent to make up for it.
std::string Spell(int64_t units, int scale) {
  const int zeros = *rc::gen::inRange(0, 4);
  std::string digits =
      std::to_string(std::abs(units)) + std::string(static_cast<size_t>(zeros), '0');
  const auto places = *rc::gen::inRange<size_t>(0, digits.size() + 1);
  digits.insert(digits.size() - places, ".");
  return (units < 0 ? "-" : "") + digits + "e" +
         std::to_string(scale - zeros + static_cast<int>(places));
}

RC_GTEST_PROP(Numbers, OrderAsTheirValuesHoweverTheyAreSpelled,
              (int32_t a, int32_t other, bool near)) {
  const int64_t b = near ? int64_t{a} + other % 2 : other;
  const int scale = *rc::gen::resize(100, rc::gen::inRange(-80, 80));
  RC_ASSERT((Key(ColumnType::kNumber, Spell(a, scale)) <=>
             Key(ColumnType::kNumber, Spell(b, scale))) == (a <=> b));
}

TEST(Dates, AreReadAsPeopleWriteThem) {
  for (const char* text : {"2024-03-04", "2024/3/4", "20240304", "04/03/2024", "4.3.24", "4-Mar-24",
                           "04 MARCH 2024", "Mar 4, 2024", "March 4th, 2024",
                           "Monday, 4 March 2024", "2024-03-04 12:00 AM", "04Mar2024"}) {
    EXPECT_EQ(ReadDate(text), "1709510400") << text;
  }
  for (const char* text :
       {"2024-03-04T13:05:00Z", "2024-03-04 13:05", "2024-03-04T18:35:00.000+05:30",
        "2024-03-04 05:05:00-08", "2024-03-04 13:05:00 UTC", "20240304T130500Z", "4/3/2024 1:05 pm",
        "4/3/2024, 1:05:00\u202FPM", "Mon, 04 Mar 2024 14:05:00 +0100",
        "04/Mar/2024:13:05:00 +0000", "Mon Mar  4 13:05:00 2024", "Mon Mar 4 13:05:00 UTC 2024",
        "2024-03-04 1:05 p.m."}) {
    EXPECT_EQ(ReadDate(text), "1709557500") << text;
  }
  EXPECT_EQ(ReadDate("03/04/2024", false), "1709510400");
  EXPECT_EQ(ReadDate("1969-12-31T23:59:58.25"), "-175e-2");
}

TEST(Dates, ThatCannotBeAreRefused) {
  for (const char* text : {"", "2024", "2023-02-29", "2024-13-01", "31/04/2024", "2024-01-01 25:00",
                           "2024-01-01 10:60", "2024-01-01 13:00 pm", "2024-01-01 10:00 XYZ",
                           "2024-01-01x", "1.5", "Marchx 4 2024"}) {
    EXPECT_EQ(ReadDate(text), "none") << text;
  }
}

TEST(Dates, OrderByTheMomentThatTheyName) {
  ExpectAscending(ColumnType::kDate,
                  {"0001-01-01", "1969-12-31T23:59:59.1", "1969-12-31T23:59:59.9", "1970-01-01",
                   "2024-01-01T01:00+02:00", "2023-12-31T23:30Z", "1 Jan 2024",
                   "2024-01-01T00:00:00.000000001", "Feb 2024", "9999-12-31"});
}

RC_GTEST_PROP(Dates, AgreeWithTheCLibrary, ()) {
  const auto seconds =
      *rc::gen::resize(100, rc::gen::inRange<time_t>(-30'000'000'000, 250'000'000'000));
  const char* const format = *rc::gen::element<const char*>(
      "%FT%TZ", "%d/%m/%Y %T", "%a, %d %b %Y %T GMT", "%B %d, %Y %I:%M:%S %p");
  std::tm parts{};
  std::array<char, 64> text{};
  RC_ASSERT(std::strftime(text.data(), text.size(), format, ::gmtime_r(&seconds, &parts)) != 0U);
  RC_ASSERT(ReadDate(text.data()) == std::to_string(seconds));
}

TEST(Text, OrdersByUnsignedBytes) {
  ExpectAscending(
      ColumnType::kText,
      {{'\0'}, "\x01", " ", "007", "10", "7", "B", "a", {'a', '\0'}, "a\x01", "ab", "é", "\xFF"});
}

TEST(NaturalText, OrdersRunsOfDigitsByValue) {
  ExpectAscending(ColumnType::kNatural, {"2", "10", "a", "a-1", "a0", "a01", "a1", "a1.9", "a1.10",
                                         "a1b", "a2", "a10", "a" + std::string(70, '9'), "ab"});
}

}  // namespace
}  // namespace faro
