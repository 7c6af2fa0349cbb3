// Seeded properties of the two file formats and of the worker's stream.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "baseline/format.hpp"
#include "model/fields.hpp"
#include "model/old_results.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"
#include "protocol/messages.hpp"
#include "support/properties.hpp"

namespace clgate {
namespace {

using model::Bounds;
using model::kIs;

using test::below;
using test::expect_property;

std::string any_text() {
  using namespace std::string_view_literals;
  constexpr std::array kPieces{"a"sv,    " "sv,   "\""sv,      "\\"sv, "\n"sv, "\0"sv,
                               "\x1b"sv, "},{"sv, "<<<<<<<"sv, "é"sv,  "𝄞"sv,  "note"sv};
  std::string text;
  for (int left = below(5); left > 0; --left) text += kPieces.at(below(kPieces.size()));
  return text;
}

double any_number(Bounds bounds) {
  const double number = (1 + below(1 << 30)) / 7.0 * std::pow(10.0, below(40) - 25);
  if (bounds == Bounds::percent) return std::fmod(number, 100);
  if (bounds != Bounds::positive && bounds != Bounds::rate && below(4) == 0) return 0;
  return bounds == Bounds::any && below(2) == 0 ? -number : number;
}

template <class T>
T any(Bounds bounds = Bounds::any);

/// Fills in a struct of the model by its list of fields, so that a new field is covered as soon as it is listed.
struct Filler {
  template <class T>
  void required(const char*, T& value, Bounds bounds = Bounds::any) {
    value = any<T>(bounds);
  }

  template <class T>
  void optional(const char* key, T& value, Bounds bounds = Bounds::any, const T& = {}) {
    if (below(3) > 0) required(key, value, bounds);
  }

  void derived(const char*, const auto&) {}
};

// A baseline's list of fields is private to its format, so its members are named here once more.
void fields(Filler&, baseline::StoredRate& rate) {
  rate = {any<double>(Bounds::positive),
          any<model::Unit>(),
          any<double>(Bounds::not_negative),
          any<std::size_t>(Bounds::positive),
          any<std::optional<double>>(Bounds::positive),
          any<std::optional<double>>(Bounds::positive),
          any<std::optional<double>>(Bounds::positive),
          any<std::optional<double>>(Bounds::positive),
          any<bool>(),
          any<double>(Bounds::not_negative),
          any<double>(Bounds::not_negative),
          any<std::optional<double>>(Bounds::percent),
          any_text()};
}

void fields(Filler&, baseline::StoredTrait& trait) {
  trait = {any_text(), any_text(), any<std::optional<double>>(Bounds::positive), any<bool>(), any_text()};
}

void fields(Filler&, baseline::KnownFailure& failure) {
  failure = {any_text(), any_text(), any_text(), any<bool>(), any<bool>(), any_text()};
  failure.probe = below(2) == 0 ? "" : "A.B";
  failure.bytes = below(2) == 0 ? "" : "25-100%";
  failure.also.assign(below(3), {any_text(), failure.bytes});
  failure.stops_checks = any<bool>();
}

void fields(Filler&, baseline::Section& section) {
  section = {any_text(),
             any_text(),
             any<decltype(section.traits)>(),
             any<std::optional<double>>(Bounds::percent),
             any<std::optional<double>>(Bounds::percent),
             any_text()};
}

void fields(Filler&, baseline::Recording& recording) {
  recording = {any_text(),
               any_text(),
               any_text(),
               any_text(),
               any<decltype(recording.cards)>(),
               any<decltype(recording.rates)>()};
}

void fields(Filler&, baseline::HostClass& host) {
  host = {any<baseline::Section>(), any<baseline::Recording>(), any<decltype(host.other_hosts)>()};
}

void fields(Filler&, baseline::Baseline& file) {
  file = {any<baseline::Section>(),
          any_text(),
          any_text(),
          any_text(),
          any_text(),
          any<decltype(file.known_failures)>(),
          any<decltype(file.ran)>(),
          any<decltype(file.hosts)>()};
}

template <class T>
T any(Bounds bounds) {
  T value{};
  if constexpr (model::Named<T>) {
    value = static_cast<T>(below(names_of(T{}).size()));
  } else if constexpr (std::is_same_v<T, bool>) {
    value = below(2) == 1;
  } else if constexpr (std::is_integral_v<T>) {
    value =
        below(2) == 0 ? std::numeric_limits<T>::max() - below(1000) : below(3) + (bounds == Bounds::positive ? 1 : 0);
  } else if constexpr (std::is_same_v<T, double>) {
    value = any_number(bounds);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = any_text();
  } else if constexpr (kIs<T, std::optional>) {
    if (below(4) > 0) value = any<typename T::value_type>(bounds);
  } else if constexpr (kIs<T, std::map>) {
    for (int left = below(3); left > 0; --left) value.emplace(any_text(), any<typename T::mapped_type>(bounds));
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
    for (int left = below(3) + (bounds == Bounds::not_empty ? 1 : 0); left > 0; --left) {
      value.insert(value.end(), any<typename T::value_type>(bounds));
    }
  } else {
    Filler filler;
    fields(filler, value);
  }
  return value;
}

TEST(Properties, BaselineReadsBackAsWritten) {
  expect_property([] {
    const auto written = any<baseline::Baseline>();
    RC_ASSERT(bool{baseline::parse_baseline(to_text(written), "text") == written});
  });
}

TEST(Properties, BaselineCutAnywhereIsRefused) {
  expect_property([] {
    const std::string text = to_text(any<baseline::Baseline>());
    const std::string start = text.substr(0, below(static_cast<int>(text.rfind('}')) + 1));
    RC_ASSERT_THROWS_AS(baseline::parse_baseline(start, "text"), Error);
  });
}

TEST(Properties, ResultsReadBackAsWritten) {
  const os::TemporaryFolder folder;
  expect_property([file = folder.path() / "results.json"] {
    auto written = any<model::Results>();
    write_results(file, written, model::ExitStatus::passed);
    for (model::HostRun& run : written.runs) std::ranges::for_each(run.devices, model::migrate);
    RC_ASSERT(bool{model::parse_results(os::read_file(file), file) == written});
  });
}

std::vector<protocol::Message> any_messages() {
  const protocol::Listing listing{any<model::CheckInfo>(), {any_text()}, {any<model::Profile>()}};
  return {{.listed = listing},
          {.found = any<model::DeviceInfo>()},
          {.started = "Suite.Check/" + any_text()},
          {.facts = {{any_text(), any_text()}}},
          {.finished = any<model::Observation>()},
          {.done = true}};
}

TEST(Properties, StreamCutAtAnyByteGivesWholeMessagesOnlyAndLosesNone) {
  expect_property([] {
    const std::vector<protocol::Message> sent = any_messages();
    std::string stream;
    for (const protocol::Message& message : sent) stream += to_text(message);

    // Pieces of one byte make every cut; longer ones also hold the end of one message and the start of the next.
    for (const int piece : {1, 2 + below(static_cast<int>(stream.size()))}) {
      protocol::MessageReader reader;
      std::vector<protocol::Message> received;
      std::size_t whole = 0;
      for (std::size_t at = 0; at < stream.size(); at += piece) {
        const std::string_view bytes = std::string_view(stream).substr(at, piece);
        std::ranges::move(reader.feed(bytes), std::back_inserter(received));
        whole += std::ranges::count(bytes, '\n');
        RC_ASSERT(received.size() == whole);
      }
      RC_ASSERT(bool{received == sent && !reader.is_damaged()});
    }
  });
}

TEST(Properties, NothingAfterAMessageThatWasCutShortIsBelieved) {
  expect_property([] {
    const std::string line = to_text(protocol::Message{.finished = any<model::Observation>()});
    const std::string start = line.substr(0, 1 + below(static_cast<int>(line.size()) - 2));
    protocol::MessageReader reader;
    RC_ASSERT(reader.feed(line + start + line + line).size() == 1U);
    RC_ASSERT(reader.is_damaged());
  });
}

TEST(Stream, EndlessLineIsDamage) {
  protocol::MessageReader reader;
  EXPECT_TRUE(reader.feed(std::string(std::size_t{5} << 20, ' ') + "{}\n").empty());
  EXPECT_TRUE(reader.is_damaged());
}

}  // namespace
}  // namespace clgate
