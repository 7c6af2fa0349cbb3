#include "protocol/messages.hpp"

#include "model/fields.hpp"
#include "os/error.hpp"

namespace clgate::protocol {

void fields(auto& a, Precautions& precautions) {
  a.optional("harmful", precautions.harmful);
  a.optional("avoid", precautions.avoid);
  a.optional("watched", precautions.watched);
  a.optional("stopping", precautions.stopping);
  a.optional("seen_to_pass", precautions.seen_to_pass);
  a.optional("explained", precautions.explained);
  a.optional("own", precautions.own);
  a.optional("expected", precautions.expected);
  a.optional("damaging", precautions.damaging);
  a.optional("ends_after_wrong_data", precautions.ends_after_wrong_data);
}

void fields(auto& a, Job& job) {
  a.required("task", job.task);
  a.required("selection", job.selection);
  a.required("execution", job.execution);
  a.required("device", job.device);
  a.optional("peer", job.peer);
  a.optional("checks", job.checks);
  a.optional("precautions", job.precautions);
  a.optional("peer_avoid", job.peer_avoid);
  a.optional("peer_harmful", job.peer_harmful);
  a.optional("inputs", job.inputs);
  a.optional("backtraces", job.backtraces);
  a.optional("script", job.script);
}

void fields(auto& a, Listing& listing) {
  a.required("shared", listing.shared);
  a.required("ids", listing.ids);
  a.required("profiles", listing.profiles);
}

void fields(auto& a, Use& use) {
  a.required("command", use.command);
  a.required("kinds", use.kinds);
  a.optional("features", use.features);
}

void fields(auto& a, Message& message) {
  a.optional("listed", message.listed);
  a.optional("found", message.found);
  a.optional("logged", message.logged);
  a.optional("surveyed", message.surveyed);
  a.optional("inspected", message.inspected);
  a.optional("note", message.note);
  a.optional("started", message.started);
  a.optional("facts", message.facts);
  a.optional("met", message.met);
  a.optional("finished", message.finished);
  a.optional("calls", message.calls);
  a.optional("uses", message.uses);
  a.optional("recorded", message.recorded);
  a.optional("retired", message.retired);
  a.optional("device_lost", message.device_lost);
  a.optional("done", message.done);
}

namespace {

constexpr std::size_t kLongestLine = std::size_t{4} << 20;

}  // namespace

std::string to_text(const Job& job) { return model::to_json(job); }

Job parse_job(std::string_view text) { return model::from_json<Job>(text, "the job", model::UnknownKeys::rejected); }

std::string to_text(const Message& message) { return model::to_json(message) + '\n'; }

std::vector<Message> MessageReader::feed(std::string_view bytes) {
  std::vector<Message> messages;
  while (!damaged_) {
    const std::size_t end = bytes.find('\n');
    line_ += bytes.substr(0, end);
    damaged_ = line_.size() > kLongestLine;
    if (damaged_ || end == std::string_view::npos) break;
    bytes.remove_prefix(end + 1);
    try {
      messages.push_back(
          model::from_json<Message>(std::exchange(line_, {}), "the stream", model::UnknownKeys::rejected));
    } catch (const Error&) {
      damaged_ = true;
    }
  }
  return messages;
}

}  // namespace clgate::protocol
