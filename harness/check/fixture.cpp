#include "check/fixture.hpp"

#include <fmt/format.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <utility>

#include "check/assertions.hpp"
#include "check/context.hpp"
#include "check/running.hpp"
#include "device/errors.hpp"
#include "os/lock.hpp"

namespace clgate::check {
namespace {

using model::Outcome;

/// Turns the GoogleTest assertions that fail in a body into its observation. Only the judge fails the GoogleTest, since
/// a failure may be a known one.
class AssertionCatcher : public testing::ScopedFakeTestPartResultReporter {
 public:
  AssertionCatcher() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  void ReportTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) conclude_with({Outcome::violated, result.message(), "assertion"});
  }
};

model::Observation ending_after(const cl::Error& error) {
  Running::current().check.call_failed = true;
  model::Observation failure = failed_call(error.what(), device::error_name(error.err()));
  if (const auto* build = dynamic_cast<const cl::BuildError*>(&error)) {
    for (const auto& [device, log] : build->getBuildLog()) failure.detail += '\n' + log;
  }
  const bool out_of_memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_RESOURCES;
  if (out_of_memory && Running::current().session && free_device_memory().value_or(1_GiB) < 128_MiB) {
    return {.outcome = Outcome::inconclusive,
            .detail = "too little free device memory\n" + failure.detail,
            .external = true};
  }
  return failure;
}

void attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const model::Observation& ending) {
    conclude_with(ending);
  } catch (const cl::Error& error) {
    conclude_with(ending_after(error));
  } catch (const std::exception& error) {
    conclude_with({Outcome::broken, fmt::format("the check could not run: {}", error.what()), "harness fault"});
  }
}

std::uint32_t seed_for(const std::string& id, std::uint64_t run_seed) {
  std::vector<std::uint32_t> words(id.begin(), id.end());
  words.insert(words.end(), {static_cast<std::uint32_t>(run_seed), static_cast<std::uint32_t>(run_seed >> 32)});
  std::uint32_t mixed = 0;
  std::seed_seq(words.begin(), words.end()).generate(&mixed, &mixed + 1);
  return mixed;
}

/// Cards that are tested at once take turns to measure a rate, since they may share a PCIe switch. The context is made
/// before the turn, since that takes far longer than a rate does.
std::optional<os::Lock> turn_for(const Entry& entry) {
  const auto file = job().inputs.find(protocol::kTurnInput);
  if (file == job().inputs.end() || entry.info.kind != model::Kind::rate) return std::nullopt;
  session();
  return os::Lock(file->second, [] {});
}

model::Observation observe(const Entry& entry) {
  Running& running = Running::current();
  running.check = {.seed = seed_for(entry.info.id, job().seed()),
                   .id = entry.info.id,
                   .is_sequence = model::runs_sequences(entry.info.id)};
  running.send({.started = entry.info.id});
  {
    const AssertionCatcher catcher;
    const bool is_harmless = job().precautions.harmful.empty() && job().peer_harmful.empty();
    const device::Guard guard(is_harmless ? nullptr : keep_from_harm);
    attempt([&] {
      const std::optional<os::Lock> turn = turn_for(entry);
      entry.body();
    });
  }
  attempt([&] {
    if (running.session) running.session->queue().finish();
    if (running.pair_session) running.pair_session->queue().finish();
  });
  if (!running.check.doubt.empty()) conclude_with({Outcome::inconclusive, running.check.doubt});
  const model::Observation& observation = running.check.observation;
  if ((entry.info.kind == model::Kind::trait && !observation.trait) ||
      (entry.info.kind == model::Kind::rate && !observation.measurement)) {
    conclude_with({Outcome::broken, "the check recorded nothing", "harness fault"});
  }
  return observation;
}

class Fixture : public testing::Test {
 public:
  Fixture(const Entry& entry, Conclusion conclude) : entry_(entry), conclude_(std::move(conclude)) {}

  void TestBody() override { conclude_(entry_.info, observe(entry_)); }

 private:
  const Entry& entry_;
  Conclusion conclude_;
};

}  // namespace

void register_tests(const std::vector<Entry>& entries, const Conclusion& conclude, Keep keep) {
  // GoogleTest runs a suite's tests together. To keep the order, a suite that comes up again is given a number.
  std::map<std::string_view, int> visits;
  std::string_view previous;
  for (const Entry& entry : entries) {
    const std::string_view suite = model::suite_of(entry.info.id);
    const int visit = visits[suite] += std::exchange(previous, suite) == suite ? 0 : 1;
    const std::string name = visit == 1 ? std::string(suite) : fmt::format("{}/{}", suite, visit);
    const std::string& id = entry.info.id;
    const std::string parameter(model::case_of(id));
    testing::RegisterTest(
        name.c_str(), id.c_str() + id.find('.') + 1, nullptr, parameter.empty() ? nullptr : parameter.c_str(),
        keep == Keep::order ? __FILE__ : entry.family->file, keep == Keep::order ? 1 : entry.family->line,
        [&entry, conclude] { return new Fixture(entry, conclude); });
  }
}

}  // namespace clgate::check
