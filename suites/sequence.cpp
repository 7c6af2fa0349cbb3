// Random sequences of valid commands, against a host model of every byte. docs/sequences.md describes them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/running.hpp"
#include "memory/sequence_driver.hpp"
#include "memory/suite.hpp"
#include "protocol/sequence_job.hpp"
#include "sequence/generator.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::suites {
namespace {

constexpr std::uint64_t kSliceLength = 64;

/// The sequences of the seed that one case runs.
struct Slice {
  std::uint64_t first = 0;
  std::string name;
};

auto slices(std::uint64_t in_quick, std::uint64_t in_standard, std::uint64_t in_deep) {
  std::vector<Slice> all(in_deep);
  for (std::uint64_t index = 0; index < in_deep; ++index)
    all[index] = {index * kSliceLength, fmt::format("{}To{}", index * kSliceLength, (index + 1) * kSliceLength - 1)};
  return combine(all).profiles([=](const Slice& slice) {
    const std::uint64_t index = slice.first / kSliceLength;
    return index < in_quick ? Profile::quick : index < in_standard ? Profile::standard : Profile::deep;
  });
}

/// `label` begins the message of a failure.
void expect_model_holds(const sequence::Sequence& commands, const protocol::Position& position,
                        const std::string& label) {
  const sequence::Plan plan = plan_of(commands, position.capabilities);
  prepare(commands);
  // This restarts the deadline, so that a case that is only slow, on a busy host, is not taken for a hang.
  Running::current().send({.note = "next sequence"});
  // The parent needs the position if this process dies, but a check that passes has no use for it.
  note_in_case_of_crash(protocol::kPositionFact, to_text(position));
  std::optional<model::Observation> failure = failure_of(plan);
  if (!failure) return;
  note_fact(protocol::kPositionFact, to_text(position));
  if (!label.empty()) failure->detail.insert(0, label + ": ");
  stop(*failure);
}

void run_slice(const Slice& slice, Session& on, Objects objects = Objects::buffers) {
  const Using there(on);
  const auto& inputs = job().inputs;
  const bool is_replay = inputs.contains(protocol::kReplayInput);
  protocol::Position position{slice.first, capabilities_of(on, is_replay ? Objects::all : objects)};
  if (is_replay) {
    const sequence::Sequence given = sequence::from_text(inputs.at(protocol::kReplayInput));
    const std::string objection = objection_to(given, position.capabilities);
    require(objection.empty(), "the device cannot run this sequence: " + objection);
    return expect_model_holds(given, position, "");
  }

  require(objects == Objects::buffers || position.capabilities.kinds.size() > 1, "the device has nothing but buffers");
  // Two of the largest buffers, and host memory for the commands on them.
  const std::uint64_t largest = position.capabilities.largest_buffer;
  require_memory(largest, 2 * largest, 6 * largest);
  const auto& left_out = position.capabilities.left_out;
  std::ranges::for_each(left_out, leave_out);
  const bool is_timed = inputs.contains(protocol::kStopAtInput);
  const std::uint64_t seed = job().seed();
  std::size_t commands = 0;
  bool saw_bytes = false;
  for (; position.index < slice.first + kSliceLength; ++position.index) {
    if (is_timed && protocol::steady_seconds() > std::stod(inputs.at(protocol::kStopAtInput))) break;
    const sequence::Sequence generated = generate(seed, position.index, position.capabilities);
    expect_model_holds(generated, position, fmt::format("sequence {} of seed {}", position.index, seed));
    commands += generated.commands.size();
    saw_bytes = saw_bytes || std::ranges::any_of(generated.commands, [](const sequence::CommandSpec& command) {
                  return is_read(command.op) || is_map(command.op);
                });
  }

  if (!saw_bytes && position.index > slice.first)
    hindered("so much is left out that no sequence brings a byte to the host");
  remark(fmt::format("{} commands in {} sequences of seed {}{}{}", commands, position.index - slice.first, seed,
                     left_out.empty() ? "" : "; left out for this driver: ", fmt::join(left_out, ", ")));
  if (!is_timed) return;
  note_fact(protocol::kSequencesFact, std::to_string(position.index - slice.first));
  note_fact(protocol::kCommandsFact, std::to_string(commands));
}

CLGATE_CONTRACT(Sequence, MatchesModel, "Random sequences of valid commands deliver the bytes that a host model gives",
                slices(1, 4, 128), .rule = protocol::kSequenceRule) {
  run_slice(std::get<0>(GetParam()), session());
}

CLGATE_CONTRACT(Sequence, MatchesModelOnAllObjects,
                "Random sequences that mix buffers, images, SVM and USM deliver the bytes that a host model gives",
                slices(0, 2, 128), .rule = protocol::kSequenceRule) {
  run_slice(std::get<0>(GetParam()), session(), Objects::all);
}

CLGATE_CONTRACT(Sequence, MatchesModelOnTwoDevices,
                "Random sequences over two devices deliver the bytes that a host model gives", slices(0, 1, 32),
                .rule = protocol::kSequenceRule, .needs_peer = true) {
  run_slice(std::get<0>(GetParam()), pair_session());
}

}  // namespace
}  // namespace clgate::suites
