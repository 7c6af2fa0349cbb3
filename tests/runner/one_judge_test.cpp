// One pair of observations gets the same verdicts by way of a baseline, of `compare` and of --against.

#include <gmock/gmock.h>

#include "baseline/format.hpp"
#include "judge/cards.hpp"
#include "judge/compare.hpp"
#include "runner/old_side.hpp"
#include "support/properties.hpp"

namespace clgate::runner {
namespace {

using Seen = std::map<std::string, model::Observation>;
using Verdicts = std::map<std::string, std::pair<model::Verdict, model::Cause>>;

/// A driver for each library, which always sees the same in a check.
class TwoDrivers : public Workers {
 public:
  static model::DeviceInfo device_of(const std::string& library) {
    return {.key = "acme_gpu",
            .selector = "acme_gpu",
            .platform = "Acme",
            .name = "GPU",
            .type = model::DeviceType::gpu,
            .driver_version = library,
            .library = library,
            .uuid = "card"};
  }

  WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines&) override {
    const auto send = [&](protocol::Message message) { on_message(message); };
    if (job.task == protocol::Task::discover) send({.found = device_of(job.device.library)});
    for (const std::string& id : job.checks) {
      send({.started = id});
      send({.finished = seen.at(job.device.library).at(id)});
    }
    return {.was_done = true};
  }
  std::size_t places() const override { return 1; }
  void run_side_by_side(const NextAssignment&, const Deadlines&) override { FAIL(); }

  std::map<std::string, Seen> seen;
};

model::Observation any_observation(const model::CheckResult& shape) {
  using model::Outcome;
  switch (test::below(10)) {
    case 0: return {.outcome = Outcome::unsupported, .detail = "no images"};
    case 1: return {.outcome = Outcome::inconclusive, .detail = "too little memory"};
    case 2: return {.outcome = Outcome::violated, .signature = test::below(2) == 0 ? "stale" : "shifted"};
    case 3: return {.outcome = Outcome::broken, .signature = "SIGSEGV", .symptom = model::Symptom::crash};
    default: break;
  }
  model::Observation seen = shape.observation;
  if (seen.trait) seen.trait = {test::below(3) == 0 ? "eager" : "lazy", test::below(5) == 0 ? "RSS" : "NVML"};
  if (seen.measurement) {
    const double speed = std::array{1.0, 1.0, 0.98, 0.5}.at(test::below(4));
    seen.measurement->samples = {judge::sample_of(shape, {.slowed = "*", .speed = speed})};
  }
  return seen;
}

class OneJudge : public testing::Test {
 protected:
  OneJudge() {
    for (const char* id : {"A.First", "A.Second", "B.Third"}) shapes.push_back({{.id = id}});
    shapes.push_back({{.id = "C.Limit", .kind = model::Kind::limit}});
    for (const char* id : {"D.One", "D.Other"}) shapes.push_back(samples::trait(id, "", ""));
    for (const auto operation : {model::Operation::read, model::Operation::write})
      shapes.push_back(judge::shape_of({operation, model::HostSide::pinned}, 64 << 20, true, model::DeviceType::gpu));
    for (const model::CheckResult& shape : shapes) checks.push_back(shape.info);
  }

  static model::HostRun run_of(const std::string& library) {
    model::HostRun run = new_run({.judging = {.strict = true}});
    run.devices = {{TwoDrivers::device_of(library), "class"}};
    return run;
  }

  model::HostRun checked(model::HostRun run, judge::Reference reference, Purpose purpose, OldSide* old = nullptr) {
    model::DeviceResult& result = run.devices[0];
    judge::Judge judge(std::move(reference), run, result.device);
    os::OwnFiles no_files;
    Logs logs(no_files);
    Supervisor supervisor(drivers, {.task = protocol::Task::check, .device = result.device}, judge, progress, logs);
    run_checks(result, checks, purpose, judge, supervisor, progress,
               old == nullptr ? Assistants() : old->assistants_for(judge));
    return run;
  }

  static Verdicts verdicts_in(const model::HostRun& run) {
    Verdicts verdicts;
    for (const model::CheckResult& check : run.devices[0].checks)
      verdicts[check.info.id] = {check.judgement.verdict, check.judgement.cause};
    return verdicts;
  }

  Verdicts by_baseline(const model::HostRun& old) {
    const baseline::Baseline stored =
        judge::update({}, {{&old, old.devices.data()}}, {.accept_failures = "why"}).baseline;
    const model::HostRun run = run_of("new");
    const judge::Reference reference =
        judge::reference_from(baseline::parse_baseline(to_text(stored), ""), run, run.devices[0]);
    return verdicts_in(checked(run, reference, Purpose::gate));
  }

  Verdicts by_against() {
    model::HostRun run = run_of("new");
    run.options.judging.against = "old";
    const Baselines none;
    OldSide old(drivers, progress, run, {run.devices[0].device}, none);
    const judge::Reference reference = old.turn_to(drivers, run.devices[0].device, checks);
    return verdicts_in(checked(run, reference, Purpose::gate, &old));
  }

  /// A baseline differs from old results in two ways: a fix fails, and what could not be measured has no entry.
  static void as_a_baseline_would(Verdicts& verdicts, const Verdicts& of_baseline) {
    for (auto& [id, judged] : verdicts) {
      if (judged.second == model::Cause::fixed) judged.first = model::Verdict::fail;
      if (judged.second == model::Cause::not_measured_before && of_baseline.at(id).second == model::Cause::no_baseline)
        judged = {model::Verdict::skip, model::Cause::no_baseline};
    }
  }

  std::vector<model::CheckResult> shapes;
  std::vector<model::CheckInfo> checks;
  TwoDrivers drivers;
  Progress progress;
};

TEST_F(OneJudge, GivesTheSameVerdictsWhateverTheReferenceWasBuiltFrom) {
  std::set<model::Cause> causes;
  test::expect_property([&] {
    for (const char* side : {"old", "new"}) {
      for (const model::CheckResult& shape : shapes) drivers.seen[side][shape.info.id] = any_observation(shape);
    }
    const model::HostRun old = checked(run_of("old"), {}, Purpose::record);
    const model::HostRun now = checked(run_of("new"), {}, Purpose::record);

    Verdicts compared = verdicts_in(judge::compare({old}, {now}, {.strict = true}, false, 2).runs[0]);

    RC_ASSERT(by_against() == compared);
    const Verdicts of_baseline = by_baseline(old);
    for (const auto& [id, judged] : compared) causes.insert(judged.second);
    as_a_baseline_would(compared, of_baseline);
    RC_ASSERT(of_baseline == compared);
  });
  using enum model::Cause;
  EXPECT_THAT(causes, testing::IsSupersetOf({none, failure, known_failure, other_signature, fixed, no_longer_supported,
                                             trait_changed, evidence_lost, slower, faster, not_measured_before}));
}

}  // namespace
}  // namespace clgate::runner
