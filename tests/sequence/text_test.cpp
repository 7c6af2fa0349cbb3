// Sequences as people write and save them.

#include "sequence/text.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "model/text.hpp"
#include "os/error.hpp"
#include "sequence/generator.hpp"
#include "sequence/rules.hpp"
#include "support/properties.hpp"

namespace clgate::sequence {
namespace {

using test::below;
using test::expect_property;

Sequence any_sequence() {
  Capabilities capabilities = any_device();
  capabilities.devices = 1 + below(2);
  capabilities.sub_buffer_alignment = 128;
  return generate(below(1000), below(64), capabilities);
}

std::string one_of(const std::vector<std::string>& choices) {
  return choices.at(below(static_cast<int>(choices.size())));
}

std::string complaint_about(const std::string& text) {
  try {
    parse_file(text, "my.seq");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(SequenceFile, ReadsWhatWasWritten) {
  expect_property([] {
    const Sequence written = any_sequence();
    const SequenceFile read = parse_file(to_file_text(written, {"the title", "more\ncreate size=1"}), "my.seq");
    RC_ASSERT(bool{read.sequence == written && from_text(to_text(written)) == written});
    RC_ASSERT(read.title == "the title");
  });
}

TEST(SequenceFile, ReadsTheSameHoweverItIsTypedAndSaved) {
  expect_property([] {
    const Sequence written = any_sequence();
    const std::string line_end = one_of({"\n", "\r\n", "\r"});
    std::string text = one_of({"", "\xef\xbb\xbf"});
    for (const char letter : to_file_text(written, {})) {
      const std::string plain(1, letter);
      switch (letter) {
        case '\n': text += one_of({"", " ", "\t# size=1; é", line_end}) + line_end + one_of({"", "  "}); break;
        case ' ': text += one_of({" ", "\t", "   ", "\xc2\xa0"}); break;
        case '=': text += one_of({"=", " = ", "= "}); break;
        default: text += text.size() % 3 == 0 ? model::upper_case(plain) : plain;
      }
    }
    if (below(2) == 0) text = model::trim(text);
    RC_ASSERT(bool{parse_file(text, "my.seq").sequence == written});
  });
}

TEST(SequenceFile, AMistakeNamesItsLine) {
  expect_property([] {
    std::vector<std::string> lines = model::split(to_file_text(any_sequence(), {"title"}), "\n");
    const int place = below(static_cast<int>(lines.size()));
    lines.insert(lines.begin() + place, one_of({"reed buffer=1", "read sise=4", "read size=4x", "read size=1 size=2",
                                                "read size=", "map mode=sideways", "read size=-1", "= 4"}));
    const std::string complaint = complaint_about(model::join(lines, one_of({"\n", "\r\n"})));
    RC_ASSERT(complaint.starts_with(fmt::format("my.seq:{}: ", place + 1)));
  });
}

TEST(SequenceFile, ADamagedFileIsRefusedOrValid) {
  expect_property([] {
    std::string text = to_file_text(any_sequence(), {});
    for (int count = 1 + below(3); count > 0; --count)
      text.at(below(static_cast<int>(text.size()))) =
          below(2) == 0 ? one_of({"9", "0", " ", "\n"})[0] : static_cast<char>(below(256));
    const std::string complaint = complaint_about(text);
    RC_ASSERT(bool{complaint.empty() ? objection_to(from_text(text), any_device()).empty()
                                     : complaint.starts_with("my.seq:")});
  });
}

TEST(SequenceFile, IdsAndTheQueueMayBeLeftOutAndSizesMayHaveUnits) {
  EXPECT_EQ(parse_file("create size=4KiB\nread buffer=1 size=0x10 non_blocking\n", "my.seq").sequence,
            from_text("queue; create id=1 size=4096; read id=2 buffer=1 size=16 non-blocking=1"));
}

TEST(SequenceFile, OneThatComparesNoByteIsWrittenAsCallsOnly) {
  const auto is_marked = [](const char* text) {
    return parse_file(to_file_text(from_text(text), {}), "").is_calls_only;
  };
  EXPECT_TRUE(is_marked("create size=8; read buffer=1 size=8"));
  EXPECT_FALSE(is_marked("create size=8; fill buffer=1 size=1; map buffer=1 size=8"));
}

TEST(SequenceFile, SaysWhyACommandIsNotValid) {
  EXPECT_THAT(complaint_about("# title\ncreate size=8\n\nread buffer=1 size=9\n"),
              testing::AllOf(testing::StartsWith("my.seq:4: "), testing::HasSubstr("out of bounds")));
  EXPECT_EQ(complaint_about("create size=8 period=4"), "my.seq:1: period means nothing to this create");
  const std::string two = "create size=8\nwrite buffer=1 size=8\ncreate size=8";
  EXPECT_THAT(complaint_about(two + "\ncopy buffer=2 source=1 size=8"), testing::EndsWith("objects are now {1, 3}"));
  EXPECT_THAT(complaint_about(two + " id=2"), testing::StartsWith("my.seq:3: the id must be above 2"));
  EXPECT_EQ(complaint_about("# nothing\n"), "my.seq:1: the file has no command");
  EXPECT_THAT(complaint_about(std::string("\xff\xfe"
                                          "c\0r\0",
                                          6)),
              testing::HasSubstr("save it as UTF-8"));
}

}  // namespace
}  // namespace clgate::sequence
