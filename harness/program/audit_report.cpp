#include "program/audit_report.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "model/text.hpp"
#include "os/backtrace.hpp"
#include "program/audit_differences.hpp"
#include "program/launch.hpp"

namespace clgate::program::audit {
namespace {

struct Sentences {
  const char* name;
  const char* title;
  const char* rule;
  const char* fix;
  const char* earlier_call = nullptr;  ///< what the other call did
};

/// In the order of Behaviour.
constexpr std::array kBehaviours{
    Sentences{"as-it-is", "the program runs as it is", "", ""},
    Sentences{"late-source", "a non-blocking write takes its source as late as allowed",
              "The source of a non-blocking write belongs to the driver until the write's event is complete.",
              "Wait for the event before changing or freeing the source, or make the write blocking."},
    Sentences{"invalidated-map", "an invalidating map holds garbage",
              "CL_MAP_WRITE_INVALIDATE_REGION discards what the region held.",
              "Write every byte of the region and read none before, or map with CL_MAP_WRITE."},
    Sentences{"lost-stores", "stores through a read-only map are lost",
              "Only a map for writing carries the host's stores back to the object.", "Add CL_MAP_WRITE to the flags."},
    Sentences{"unmapped-is-gone", "mapped memory is a copy that is gone after the unmap",
              "A mapped pointer is valid only until its unmap, and shows the object only as it was at the map.",
              "Finish with the pointer before the unmap, and map again to see later results."},
    Sentences{
        "late-delivery", "a non-blocking read or map delivers as late as allowed",
        "The data of a non-blocking read or map is there only when its event is complete. A flush or a pause does "
        "not wait for that.",
        "Wait for the event, or call clFinish, before using the data or changing the object from another queue; "
        "or make the call blocking."},
    Sentences{"copied-host-pointer", "the memory of CL_MEM_USE_HOST_PTR is copied until a map",
              "A driver may work on a copy of the host memory, which only a map and its unmap bring up to date.",
              "Map the object for that access, and wait for the map, before the host reads or writes that memory. "
              "Unmap it before the "
              "next command."},
    Sentences{"dirty-memory", "new memory is not zero",
              "What a new buffer, image or SVM allocation holds is undefined.",
              "Fill or write all of it that is read, or create it with CL_MEM_COPY_HOST_PTR."},
    Sentences{"other-order", "independent commands run in the other order",
              "Commands of different queues, or of an out-of-order queue, run in any order that their events allow.",
              "Put this command's event in the wait list of the one that depends on it, or wait for it on the host."},
    Sentences{"early-transfer", "a non-blocking transfer ends within its call",
              "The host memory of a non-blocking write, read or map belongs to the driver until its event is complete. "
              "The result is likely to be wrong already.",
              "Wait for the event, or call clFinish, before touching that memory; or make the call blocking."},
    Sentences{"call-order", "independent commands run in the order of their calls",
              "Commands of different queues, or of an out-of-order queue, run in any order that their events allow. "
              "The result is likely to be wrong already.",
              "Put this command's event in the wait list of the one that depends on it, or wait for it on the host."},
    Sentences{
        "no-pinned-memory", "an allocation of pinned memory fails",
        "Memory of CL_MEM_ALLOC_HOST_PTR is scarce, and its creation may return CL_MEM_OBJECT_ALLOCATION_FAILURE.",
        "Check this call's status, and stop or use other memory. If there is a fallback, it is broken."},
    Sentences{"failure-at-first-use", "an allocation fails at first use",
              "A driver may allocate an object only at its first command, which then returns "
              "CL_MEM_OBJECT_ALLOCATION_FAILURE.",
              "Check this call's status, and stop with an error or recover. If there is a fallback, it is broken."},
};
static_assert(kBehaviours.size() == static_cast<std::size_t>(Behaviour::failure_at_first_use) + 1);

/// In the order of Rule.
constexpr std::array kRules{
    Sentences{"shared-host-pointer", "two buffers use the same host pointer",
              "The result of commands on buffers that were created over the same or overlapping host memory is "
              "undefined.",
              "Create one buffer and share it, or sub-buffers of it; or give each buffer memory of its own.", "other"},
    Sentences{"use-while-mapped", "a command uses an object that is mapped for writing",
              "An object that is mapped for writing must be unmapped before a kernel or another command uses it.",
              "Enqueue clEnqueueUnmapMemObject before this call, and map again after it.", "mapped"},
    Sentences{"write-while-mapped", "a command writes an object that is mapped for reading",
              "An object that is mapped for reading must be unmapped before a kernel or another command writes it.",
              "Enqueue clEnqueueUnmapMemObject before this call, and map again after it.", "mapped"},
    Sentences{"overlapping-maps", "two maps for writing overlap",
              "Overlapping regions must not be mapped for writing at once; a driver may return CL_INVALID_OPERATION.",
              "Unmap the first region before mapping the second, or map both as one.", "mapped"},
};
static_assert(kRules.size() == static_cast<std::size_t>(Rule::overlapping_maps) + 1);

const Sentences& sentences_of(Behaviour behaviour) { return kBehaviours.at(static_cast<std::size_t>(behaviour)); }
const Sentences& sentences_of(Rule rule) { return kRules.at(static_cast<std::size_t>(rule)); }

std::string field(std::string_view label, std::string_view text) { return fmt::format("  {:<8}{}\n", label, text); }

/// The frames end where the C library starts the program or its thread.
std::string call_in_words(std::string_view label, const Site& site) {
  constexpr std::size_t kShownFrames = 5;
  std::string written;
  for (std::size_t index = 0; index < std::min(site.frames.size(), kShownFrames); ++index) {
    if (index > 0 && os::Path(site.frames[index]).filename().string().starts_with("libc.so")) break;
    written += fmt::format("  {}\n", site.frames[index]);
  }
  std::string text = field(label, model::clean_line(site.function));
  for (const std::string& frame : model::split(os::readable_backtrace(written), "\n")) {
    if (!frame.empty()) text += field("", "  " + model::clip(model::clean_line(frame), 400));
  }
  return text;
}

std::string finding_in_words(const Finding& finding) {
  const Sentences& sentences = std::visit(
      [](auto cause) -> auto& { return sentences_of(cause); }, finding.cause);
  std::string text =
      fmt::format("FOUND {}: {}{}\n", sentences.name, finding.run ? "the result changes if " : "", sentences.title);
  for (const Site& call : finding.calls) text += call_in_words("call", call);
  if (finding.needs_others) text += field("", "together with other such calls");
  if (finding.earlier_call) text += call_in_words(sentences.earlier_call, *finding.earlier_call);
  if (finding.run) text += field("result", finding.difference);
  return text + field("rule", sentences.rule) + field("fix", sentences.fix);
}

std::string detour_in_words(const Finding& detour) {
  return "NOTE: when this call was refused its memory, the program stopped or took another way, and exited 0 with "
         "other\n"
         "output. That is right if it reports the error or its fallback, or only rounds otherwise. Read it to be "
         "sure.\n" +
         call_in_words("call", detour.calls.front()) + field("result", detour.difference);
}

std::string doubt_in_words(const Doubt& doubt) {
  const char* behaviour = behaviour_in_words(doubt.behaviour);
  switch (doubt.cause) {
    case Doubt::Cause::not_loaded: return fmt::format("{}.\nThe program ended with {}.", kLayerNotLoaded, doubt.detail);
    case Doubt::Cause::not_written:
      return fmt::format("the program did not write {}, which --compare names.", doubt.detail);
    case Doubt::Cause::crashes: return fmt::format("as it is, the program ends with {}.", doubt.detail);
    case Doubt::Cause::fails_at_once:
      return fmt::format("as it is, the program ends with {} before it uses any OpenCL memory.", doubt.detail);
    case Doubt::Cause::plain_runs_differ:
      return fmt::format(
          "two runs of the program as it is differ: {}.\nFix its seeds, and keep times out of the standard output and "
          "the compared files. If it has none, it may\nread new memory that it never wrote, or use a non-blocking "
          "transfer's memory before the wait.",
          doubt.detail);
    case Doubt::Cause::does_not_repeat:
      return fmt::format("when {}, the result changed in some runs and not in others: {}.", behaviour, doubt.detail);
    case Doubt::Cause::unexplained:
      return fmt::format("when {}, the result changed, but it also does with no call altered: {}.", behaviour,
                         doubt.detail);
    case Doubt::Cause::overdue:
      return fmt::format("when {}, the program did not end, and was stopped after {} s.", behaviour, doubt.detail);
  }
  return {};
}

std::string summary_of(const Audit& audit) {
  const std::string runs = model::count_of(audit.runs, "run", "runs");
  if (audit.status() == model::ExitStatus::could_not_run) return fmt::format("No verdict after {}.\n", runs);
  std::string text;
  if (audit.plain.notes.has(Note::Kind::unheld)) {
    text +=
        "No command was held once the program turned to fine-grained SVM, or to commands of an extension or of "
        "another API.\n";
  }
  if (!audit.plain.ending.is_clean())
    text += fmt::format("As it is, the program ends with {}.\n", ending_in_words(audit.plain.ending));
  if (audit.compared.empty() && is_empty(audit.plain.out()))
    text +=
        "The program prints nothing, so only its status was compared. Name the files that it writes with --compare.\n";
  return text + fmt::format("{} in {}, under {} that the program has calls for.\n",
                            audit.findings.empty() ? "Nothing found"
                                                   : model::count_of(audit.findings.size(), "finding", "findings"),
                            runs, model::count_of(audit.tried.size(), "behaviour", "behaviours"));
}

void keep_start_of(const os::Path& file, const os::Path& name, os::OwnFiles& files) {
  if (!exists(file)) return;
  std::string start(std::min<std::uintmax_t>(file_size(file), os::kLargestFile), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  files.write(name, start);
}

void keep_run(const Run& run, const os::Path& folder, const Audit& audit, os::OwnFiles& files) {
  keep_start_of(run.out(), folder / "stdout", files);
  keep_start_of(run.err(), folder / "stderr", files);
  for (std::size_t index = 0; index < audit.compared.size(); ++index)
    keep_start_of(run.file(index), folder / model::clean_line(os::Path(audit.compared[index]).filename().string()),
                  files);
}

}  // namespace

const char* behaviour_in_words(Behaviour behaviour) { return sentences_of(behaviour).title; }

std::string report_of(const Audit& audit) {
  std::string text;
  for (const Finding& finding : audit.findings) text += finding_in_words(finding) + '\n';
  if (audit.detour) text += detour_in_words(*audit.detour) + '\n';
  for (const Doubt& doubt : audit.doubts) text += fmt::format("CANNOT TELL: {}\n\n", doubt_in_words(doubt));
  return text + summary_of(audit);
}

void keep_evidence(const Audit& audit, const std::string& report, os::OwnFiles& files) {
  files.write("report.txt", report);
  if (audit.detour) keep_run(*audit.detour->run, "detour", audit, files);
  if (audit.has_evidence()) keep_run(audit.plain, sentences_of(Behaviour::as_it_is).name, audit, files);
  for (const Finding& finding : audit.findings) {
    if (finding.run) keep_run(*finding.run, sentences_of(std::get<Behaviour>(finding.cause)).name, audit, files);
  }
  for (const Doubt& doubt : audit.doubts) {
    if (doubt.run) keep_run(*doubt.run, fmt::format("{}-again", sentences_of(doubt.behaviour).name), audit, files);
  }
}

}  // namespace clgate::program::audit
