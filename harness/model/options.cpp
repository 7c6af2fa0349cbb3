#include "model/options.hpp"

#include "model/calls.hpp"
#include "model/text.hpp"

namespace clgate::model {

bool selects(const Selection& selection, const CheckInfo& check) {
  return check.profile <= selection.profile && !(check.per_host && selection.no_timing) &&
         (!check.exhausts_memory || selection.exhaust_memory) && matches_filter(selection.filter, check.id) &&
         !matches_filter(selection.exclude, check.id) &&
         (selection.calls.empty() || may_call(check.id, selection.calls));
}

bool selects_every_suite(const Selection& selection) {
  return selection.filter == Selection().filter && selection.exclude.empty() && selection.calls.empty() &&
         !selection.shard;
}

}  // namespace clgate::model
