#include "program/audit_notes.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <tuple>

#include "model/text.hpp"

namespace clgate::program::audit {

bool Site::is_same_call(const Site& other) const {
  return function == other.function && !frames.empty() && !other.frames.empty() && frames[0] == other.frames[0];
}

void Notes::read(const os::Path& file) {
  const auto key_of = [](const Note& note) {
    return std::tuple(note.kind, note.which, note.site, note.other, note.owner);
  };
  std::set<decltype(key_of({}))> known;
  for (const Note& note : notes_) known.insert(key_of(note));
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    std::istringstream fields(line);
    Note note;
    int kind = 0;
    if (!(fields >> kind >> note.which >> note.site >> note.other >> note.owner >> note.size)) continue;
    note.kind = static_cast<Note::Kind>(kind);
    if (note.kind != Note::Kind::site) {
      if (known.insert(key_of(note)).second) notes_.push_back(note);
    } else if (std::string text; std::getline(fields >> std::ws, text)) {
      const std::vector<std::string> parts = model::split(text, "\t");
      sites_.try_emplace(note.site, Site{parts.at(0), {parts.begin() + 1, parts.end()}});
    }
  }
}

std::vector<Note> Notes::of_kind(Note::Kind kind) const {
  std::vector<Note> found;
  std::ranges::copy_if(notes_, std::back_inserter(found), [&](const Note& note) { return note.kind == kind; });
  return found;
}

std::vector<Note> Notes::chances_of(Behaviour behaviour) const {
  std::vector<Note> found = of_kind(Note::Kind::chance);
  std::erase_if(found, [&](const Note& note) { return note.which != static_cast<int>(behaviour); });
  return found;
}

bool Notes::has_site_unknown_to(const Notes& other) const {
  return std::ranges::any_of(sites_, [&](const auto& entry) { return !other.sites_.contains(entry.first); });
}

Site Notes::site(SiteId id) const {
  const auto found = sites_.find(id);
  return found == sites_.end() ? Site{.function = "a call"} : found->second;
}

}  // namespace clgate::program::audit
