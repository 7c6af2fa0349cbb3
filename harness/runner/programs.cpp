#include "runner/programs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "report/blocks.hpp"
#include "runner/shrinking.hpp"
#include "script/shrinker.hpp"
#include "script/writer.hpp"

namespace clgate::runner {
namespace {

constexpr double kSecondsToShrink = 6;
constexpr double kSecondsForAllPrograms = 240;
constexpr std::size_t kMostCasesOfBlock = 3;

/// A script's calls take milliseconds, so this tells a hang. Each program that it builds is given more.
constexpr double kSecondsOfHangingScript = 3;
constexpr double kSecondsToBuild = 3;

bool shows_fault(Workers& workers, protocol::Job job, const script::Script& script) {
  if (os::stop_signal() != 0) return false;
  job.task = protocol::Task::replay;
  job.inputs.clear();
  job.script = script.steps;
  if (script.fault == script::Fault::hang) {
    const auto builds =
        static_cast<double>(std::ranges::count(script.steps, "clBuildProgram", &script::Step::function));
    job.execution.timeout_seconds =
        std::min(job.execution.timeout_seconds, kSecondsOfHangingScript + builds * kSecondsToBuild);
  }
  bool has_begun = false;
  const WorkerEnd end = workers.run(job, [&](protocol::Message&) { has_begun = true; }, {});
  const auto has_said = [&](const char* words) { return end.output.find(words) != std::string::npos; };
  if (!has_begun) return false;
  if (script.fault == script::Fault::hang) return end.ended_by == EndedBy::deadline && end.call == script.call;
  if (end.ended_by != EndedBy::itself) return false;
  if (script.fault == script::Fault::claim) return end.ending.status == 1 && has_said("FAIL: ");
  return end.call == script.call && (end.ending.signal != 0 || !(has_said("PASS") || has_said("cannot go on: ")));
}

/// The script of the failure, if the check fails in the same way while it is recorded.
script::Shrunk record(Workers& workers, protocol::Job job, const model::Observation& failure) {
  job.inputs[protocol::kRecordInput] = failure.signature;
  if (failure.symptom == model::Symptom::hang)
    job.execution.timeout_seconds = std::min(job.execution.timeout_seconds, kSecondsOfHangingScript + kSecondsToBuild);
  std::vector<script::Step> steps;
  const model::Observation seen = run_alone(workers, job, [&](const protocol::Message& message) {
    if (message.recorded) steps.push_back(*message.recorded);
  });
  // Wrong data looks different from one process to the next.
  const bool is_alike = kind_of(seen) == kind_of(failure) || (seen.wrong_bytes && failure.wrong_bytes);
  if (!has_failed(seen) || !is_alike || steps.empty())
    return {.obstacle = "alone in a fresh process, with its calls recorded, it did not fail in this way"};
  const auto ending_in_call = [&](std::size_t last, script::Fault fault, const std::string& call) {
    script::Script script = ending_at(steps, last, fault);
    script.call = call;
    return script::Shrunk{script};
  };
  if (seen.symptom == model::Symptom::crash) return ending_in_call(SIZE_MAX, script::Fault::crash, seen.call);
  if (seen.symptom == model::Symptom::hang) {
    const auto hung = std::ranges::find(steps.rbegin(), steps.rend(), seen.call, &script::Step::function);
    if (hung == steps.rend()) return {.obstacle = "it hangs outside any OpenCL call"};
    return ending_in_call(hung->number, script::Fault::hang, seen.call);
  }
  script::Script script = ending_at(steps, seen.recorded_step, script::Fault::claim);
  if (script.steps.empty()) return {.obstacle = "what it found wrong cannot be put as a test of what a call gave"};
  const bool has_claim = script.steps.back().role == script::Role::claim ||
                         std::ranges::count(script.steps, script::Role::repeat, &script::Step::role) > 0;
  // Otherwise the check gave up on a call that another thread was in.
  return has_claim ? script::Shrunk{script}
                   : ending_in_call(seen.recorded_step, script::Fault::hang, script.steps.back().function);
}

Program make_program(Workers& workers, protocol::Job job, const model::Observation& failure, const std::string& title,
                     os::OwnFiles& files) {
  job.execution.trace = false;
  job.backtraces.clear();
  script::Shrunk made = record(workers, job, failure);
  const os::Stopwatch stopwatch;
  if (made.script) {
    made = shrink(
        *made.script, [&](const script::Script& script) { return shows_fault(workers, job, script); },
        [&] { return stopwatch.seconds() < kSecondsToShrink && os::stop_signal() == 0; });
  }
  if (!made.script) return {.obstacle = made.obstacle};
  script::Occurrence occurrence{job.device.platform, {job.device.name}, model::split(title, "\n")};
  if (job.peer) occurrence.devices.push_back(job.peer->name);
  const os::Path file = files.write([](int number) { return fmt::format("reproducer-{}.c", number); },
                                    program_of(*made.script, occurrence));
  return {file, file.empty() ? "it could not be written" : ""};
}

}  // namespace

Program write_program(Workers& workers, const protocol::Job& job, const model::Observation& failure,
                      const std::string& title, os::OwnFiles& files) {
  if (!files.keeps_files()) return {};
  if (failure.lost_device || failure.ended_run) return {.obstacle = "running it again could take the device down"};
  if (failure.signature == model::kDamagesProcess || job.checks.front() == model::kExitCheck)
    return {.obstacle = "the failure comes only after the check has ended"};
  try {
    return make_program(workers, job, failure, title, files);
  } catch (const std::logic_error& error) {
    // A driver that damages its process can garble a recording, which must not cost the run its results.
    return {.obstacle = fmt::format("its recorded calls make no sense ({})", error.what())};
  }
}

void add_programs(model::DeviceResult& result, const Supervisor& supervisor, os::OwnFiles& files, Progress& progress) {
  if (!files.keeps_files()) return;
  const os::Stopwatch stopwatch;
  for (const report::Block& block : report::blocks_of(result)) {
    const auto has_program = [](const model::CheckResult* check) { return !check->reproducer.empty(); };
    report::Checks cases = block.checks;
    std::erase_if(cases, [](const model::CheckResult* check) {
      return !has_failed(check->observation) || model::runs_sequences(check->info.id) ||
             (check->info.kind != model::Kind::contract && check->observation.suspect);
    });
    if (block.kind == report::BlockKind::fixed || std::ranges::any_of(block.checks, has_program)) continue;
    // A case of the quick profile is likely short, and one of another check is likelier to do where the first does not.
    std::ranges::stable_sort(cases, {}, [](const model::CheckResult* check) {
      return std::pair(check->observation.facts.contains(model::kRepeatFact), check->info.profile);
    });
    std::set<std::string_view> families;
    std::stable_partition(cases.begin(), cases.end(), [&](const model::CheckResult* check) {
      return families.insert(model::family_of(check->info.id)).second;
    });
    for (const model::CheckResult* each : std::span(cases).first(std::min(cases.size(), kMostCasesOfBlock))) {
      model::CheckResult& check = result.checks[each - result.checks.data()];
      Program program;
      if (!supervisor.can_go_on()) program.obstacle = "the run had been stopped";
      if (stopwatch.seconds() > kSecondsForAllPrograms) program.obstacle = "time ran out; its rerun line makes one";
      if (program.obstacle.empty()) {
        progress.show("writing a C program for " + check.info.id);
        const std::string title =
            fmt::format("{}: {}\n{}", check.info.id, check.info.purpose, model::gist_of(check.observation.detail));
        program =
            write_program(supervisor.workers(), supervisor.job_for({check.info.id}), check.observation, title, files);
      }
      check.reproducer = program.file;
      check.why_no_reproducer = program.obstacle;
      if (!program.file.empty() || check.observation.symptom == model::Symptom::hang) break;
    }
  }
}

}  // namespace clgate::runner
