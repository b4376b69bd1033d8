#include "query/plan/rewrites.h"

namespace faro::query {
namespace {

void PointAtTable(RowPlan& rows, Catalog& catalog) {
  for (ChosenColumn& chosen : rows.input)
    chosen.request.index = catalog[chosen.request.index].origin.value_or(Attribute::Origin()).index;
}

void PointAtColumns(RowPlan& rows, const std::vector<AttributeId>& columns) {
  std::map<AttributeId, uint32_t> places;
  for (const AttributeId id : columns) places.emplace(id, static_cast<uint32_t>(places.size()));
  for (ChosenColumn& chosen : rows.input) chosen.request.index = places.at(chosen.request.index);
}

}  // namespace

std::vector<std::vector<AttributeId>> DropUnusedColumns(std::deque<StageBuilder>& stages,
                                                        Catalog& catalog,
                                                        const std::vector<AttributeId>& result) {
  std::vector<std::vector<AttributeId>> written(stages.size());
  std::vector<AttributeId> wanted = result;
  for (size_t i = stages.size(); i-- > 0;) {
    written[i] = stages[i].Write(wanted);
    std::set<AttributeId> read;
    for (const ChosenColumn& chosen : stages[i].Built().rows.input)
      read.insert(chosen.request.index);
    wanted.assign(read.begin(), read.end());
  }
  for (size_t i = 0; i < stages.size(); ++i) {
    Stage& stage = stages[i].Built();
    i == 0 ? PointAtTable(stage.rows, catalog) : PointAtColumns(stage.rows, written[i - 1]);
    if (stage.join) PointAtTable(stage.join->joined, catalog);
  }
  return written;
}

std::vector<Step> FuseStages(std::deque<StageBuilder>& stages, bool may_skip_shuffle) {
  std::vector<Step> steps;
  std::vector<OrderKey> order;  // Of the rows that the last step has so far.
  std::vector<Stage> in_maps;
  for (StageBuilder& stage : stages) {
    if (stage.Built().IsRowWise()) {
      (steps.empty() ? in_maps : steps.back().stages).push_back(std::move(stage.Built()));
      continue;
    }
    const std::vector<OrderKey> needed = stage.NeededOrder();
    const auto group_keys = static_cast<uint32_t>(stage.Built().rows.by.size());
    // One group of all the rows is in one task only if they were one group before.
    const bool has_whole_groups =
        !stage.LooksAtGroups() || (!steps.empty() && steps.back().shuffles &&
                                   (group_keys != 0 || steps.back().cut_width == 0));
    if (!steps.empty() && !stage.Built().join && has_whole_groups &&
        std::ranges::mismatch(needed, order).in1 == needed.end()) {
      if (stage.LooksAtGroups())
        steps.back().cut_width = std::min(steps.back().cut_width, group_keys);
    } else {
      const bool only_filters = needed.empty() && !stage.LooksAtGroups();
      steps.push_back({.in_maps = std::exchange(in_maps, {}),
                       .shuffles = !only_filters || !may_skip_shuffle,
                       .cut_width = group_keys});
      order = needed;
    }
    order = stage.ResultOrder(std::move(order));
    steps.back().stages.push_back(std::move(stage.Built()));
  }
  return steps;
}

}  // namespace faro::query
