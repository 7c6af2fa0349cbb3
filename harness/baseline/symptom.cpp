#include "baseline/symptom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::baseline {
namespace {

/// In percent of the bytes that were compared.
struct Span {
  double begin = 0;
  double end = 0;
};

Span span_of(const model::WrongBytes& wrong) {
  const auto size = static_cast<double>(wrong.size);
  return {100 * static_cast<double>(wrong.first) / size, 100 * static_cast<double>(wrong.last + 1) / size};
}

std::vector<Span> spans_in(const std::string& bytes) {
  std::vector<Span> spans;
  for (const std::string& word : model::split(bytes, " ,")) {
    std::istringstream text(word);
    Span span;
    char dash = 0;
    std::string unit;
    text >> span.begin >> dash >> span.end >> unit;
    if (dash != '-' || unit != "%" || span.begin < 0 || span.begin > span.end || span.end > 100)
      throw Error(fmt::format("'{}' is no range of bytes, such as 25-100%", model::clean_line(word)));
    spans.push_back(span);
  }
  return spans;
}

}  // namespace

bool Symptom::is_hang() const { return signature.starts_with(fmt::format("{} ", name_of(model::Symptom::hang))); }

Symptom symptom_of(const model::Observation& failure, bool is_race) {
  if (failure.symptom == model::Symptom::crash) return {model::kAnyCrash};
  // The call in which a sequence hangs moves as it shrinks.
  if (failure.shrunk && failure.outcome == model::Outcome::broken) return {signature_without_place(failure) + " *"};
  if (!failure.wrong_bytes) return {failure.signature};
  if (is_race) return {failure.signature, kAnyBytes};
  const Span span = span_of(*failure.wrong_bytes);
  return {failure.signature, fmt::format("{:.0f}-{:.0f}%", span.begin, span.end)};
}

bool matches(const Symptom& symptom, const model::Observation& failure, bool is_race) {
  if (symptom.signature == model::kAnyCrash) return failure.symptom == model::Symptom::crash;
  if (!model::matches_glob(symptom.signature, failure.signature)) return false;
  // The results of earlier releases do not say where the bytes were wrong.
  if (symptom.bytes.empty() || !failure.wrong_bytes) return true;
  const Span seen = span_of(*failure.wrong_bytes);
  // The spans are rounded, and a few bytes at either end can be right by chance.
  const double slack = 1 + 300 / static_cast<double>(failure.wrong_bytes->size);
  return std::ranges::any_of(spans_in(symptom.bytes), [&](const Span& known) {
    if (is_race) return seen.begin > known.begin - slack && seen.end < known.end + slack;
    return std::abs(seen.begin - known.begin) < slack && std::abs(seen.end - known.end) < slack;
  });
}

void validate(const Symptom& symptom) { spans_in(symptom.bytes); }

std::string describe(const Symptom& symptom) {
  if (symptom.bytes.empty()) return symptom.signature;
  return fmt::format("{}, at {} of the bytes", symptom.signature, symptom.bytes);
}

}  // namespace clgate::baseline
