#include <faro/line.h>

#include <sstream>

#include "tests/sdk/any.h"
#include "tests/sdk/fake_engine.h"

namespace faro::test {
namespace {

// The fields as Describe shows them, or the complaint.
template <class... Fields>
std::string Parsed(std::string_view text, std::optional<char> separator = std::nullopt) {
  const OwnedRecord record(text, "");
  try {
    return detail::Describe(Line(record.View()).Parse<Fields...>(separator));
  } catch (const BadRecord& error) {
    return error.what();
  }
}

template <class T>
std::string Formatted(T number) {
  std::array<char, detail::kMaxNumberWidth> text{};
  return {text.data(), detail::FormatNumber(text.data(), number)};
}

template <class T>
bool FormatsAsToChars(T number) {
  std::array<char, 64> text{};
  return Formatted(number) ==
         std::string(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

template <class T>
bool ParsesAsFromChars(const std::string& text) {
  T expected{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, expected);
  const std::string parsed = Parsed<T>(text, ',');
  return stop == end && error == std::errc() ? parsed == Formatted(expected)
                                             : parsed.starts_with("field 1, ");
}

RC_GTEST_PROP(Numbers, AreWrittenAsToCharsWritesThem, ()) {
  for (int shift = 0; shift < 64; ++shift) {
    const uint64_t bits = AnyBits() >> shift;
    RC_ASSERT(FormatsAsToChars(bits) && FormatsAsToChars(static_cast<int64_t>(-bits)));
  }
  RC_ASSERT(FormatsAsToChars(Any<int8_t>()) && FormatsAsToChars(Any<int>()));
  RC_ASSERT(FormatsAsToChars(Any<uint16_t>()) && FormatsAsToChars(Any<int64_t>()));
  RC_ASSERT(FormatsAsToChars(Any<float>()) && FormatsAsToChars(Any<double>()));
}

TEST(Numbers, SurviveEveryChangeInTheirNumberOfDigits) {
  for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
    for (const int64_t number : {power - 1, power, power + 1, 1 - power, -power}) {
      EXPECT_EQ(Parsed<int64_t>(std::to_string(number)), std::to_string(number));
    }
  }
}

TEST(Numbers, AreRightForEveryFourDigitsInEitherHalf) {
  for (int four = 0; four < 10'000; ++four) {
    const std::string text = std::to_string(four * 10'000 + 9'999 - four);
    ASSERT_EQ(Parsed<int>(text), text);
  }
}

RC_GTEST_PROP(Numbers, AreReadAsFromCharsReadsThem, ()) {
  for (int i = 0; i < 20; ++i) {
    // '/' and ':' lie on either side of the digits, and 0xB5 is '5' with its high bit set.
    const std::string text = AnyText("-", 1) + AnyText("0123456789", i % 2 == 0 ? 10 : 21) +
                             (i % 4 == 0 ? AnyText("/:.e-1\xB5", 3) : "");
    RC_LOG() << text << '\n';
    RC_ASSERT(ParsesAsFromChars<int>(text) && ParsesAsFromChars<int64_t>(text));
    RC_ASSERT(ParsesAsFromChars<uint32_t>(text) && ParsesAsFromChars<int8_t>(text));
    RC_ASSERT(ParsesAsFromChars<double>(text));
  }
}

TEST(Line, CutsAtRunsOfBlanks) {
  EXPECT_EQ((Parsed<int, int>("1995 -3")), "(1995, -3)");
  EXPECT_EQ((Parsed<int, double, std::string>(" \t+1\t\t2.5  Tromsø ")), "(1, 2.5, \"Tromsø\")");
  EXPECT_EQ((Parsed<char, bool, bool>("x true 0")), "(\"x\", true, false)");
}

TEST(Line, CutsAtEachSeparatorAndTrimsTheFields) {
  EXPECT_EQ((Parsed<int, std::string, std::string_view>(" 7 , a b ,", ',')), "(7, \"a b\", \"\")");
  EXPECT_EQ((Parsed<std::string, int>("\t5", '\t')), "(\"\", 5)");
  EXPECT_EQ((Parsed<int, int, int>("2024-01-05", '-')), "(2024, 1, 5)");
}

TEST(Line, NeverTakesASeparatorForASign) {
  EXPECT_EQ((Parsed<int, int>("2024--5", '-')), "field 2, \"\", is not an integer");
}

TEST(Line, FillsAStruct) {
  struct CityReading {
    std::string_view city;
    int temp;
  };
  EXPECT_EQ(Parsed<CityReading>("Oslo -4"), "(\"Oslo\", -4)");
}

TEST(Line, SaysHowManyFieldsItFound) {
  EXPECT_EQ((Parsed<int, int>("")), "expected 2 fields but found 0");
  EXPECT_EQ((Parsed<int, int>("1 ")), "expected 2 fields but found 1");
  EXPECT_EQ((Parsed<int, int>("1 2 x y ")), "expected 2 fields but found 4");
  EXPECT_EQ((Parsed<int, int>("1", ',')), "expected 2 fields but found 1");
  EXPECT_EQ(Parsed<int>("1,", ','), "expected 1 field but found 2");
}

TEST(Line, SaysWhichFieldIsWrongAndWhy) {
  EXPECT_EQ((Parsed<int, int>("1 12x")), R"(field 2, "12x", is not an integer)");
  EXPECT_EQ(Parsed<int>("+-1"), R"(field 1, "+-1", is not an integer)");
  EXPECT_EQ(Parsed<int>("2147483648"),
            R"(field 1, "2147483648", is out of range (-2147483648 to 2147483647))");
  EXPECT_EQ(Parsed<uint32_t>("-1"), R"(field 1, "-1", is not an integer from 0)");
  EXPECT_EQ(Parsed<double>("1,5"), R"(field 1, "1,5", is not a number)");
  EXPECT_EQ(Parsed<double>("1e999"), R"(field 1, "1e999", is out of range)");
  EXPECT_EQ(Parsed<bool>("yes"), R"(field 1, "yes", is neither true nor false)");
  EXPECT_EQ(Parsed<char>("ab"), R"(field 1, "ab", is not a single character)");
}

TEST(Line, ReadsDatesAndTimes) {
  using namespace std::chrono;
  const auto time_in = [](std::string_view text) {
    return std::get<0>(Line(OwnedRecord(std::string(text) + " 7", "").View()).Parse<Time, int>());
  };
  const Date day = 2024y / 2 / 29;
  EXPECT_EQ(Line(OwnedRecord("2024-02-29", "").View()).Parse<Date>(), day);
  EXPECT_EQ(time_in("2024-02-29"), day);
  EXPECT_EQ(time_in("2024-02-29 13:05"), day + 13h + 5min);
  EXPECT_EQ(time_in("2024-02-29T13:05:09.25Z"), day + 13h + 5min + 9250ms);
  EXPECT_EQ(time_in("2024-02-29T00:30:00+01:00"), day - 30min);
  for (const char* wrong :
       {"2023-02-29", "29/02/2024", "2024-02-29T24:00", "2024-02-29T13:05:09.1234567"})
    EXPECT_TRUE(Parsed<Time>(wrong).starts_with("field 1, ")) << wrong;
  EXPECT_EQ(Parsed<Date>("2024-13-01"),
            R"(field 1, "2024-13-01", is not a date such as 2024-03-01)");
}

TEST(Line, EscapesABadFieldAndCutsItBetweenCharacters) {
  EXPECT_EQ(Parsed<int>("\x1b\"\\"), R"(field 1, "\x1b\"\\", is not an integer)");
  const std::string start(79, 'x');
  EXPECT_EQ(Parsed<int>(start + "ø"), "field 1, \"" + start + "\"..., is not an integer");
}

RC_GTEST_PROP(Line, FindsTheWordsThatAStreamFinds, ()) {
  const std::string text = AnyText(Pick(2) == 0 ? "ab \t" : "abcdefghijklmnopqrs\xFF ", 70);
  Lines expected;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) expected.push_back(word);

  const OwnedRecord record(text, "");
  const Line line(record.View());
  Lines words;
  line.ForEachWord([&](std::string_view word) { words.emplace_back(word); });
  RC_ASSERT(words == expected);
  RC_ASSERT(line.IsBlank() == expected.empty());
}

}  // namespace
}  // namespace faro::test
