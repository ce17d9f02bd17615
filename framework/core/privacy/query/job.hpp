// The jobs of a Session on private queries.
#pragma once

#include <leaklab/query.hpp>

#include "system/monitor.hpp"

namespace leaklab::query {

QueryResult ask(const QueryRequest& request, host::Monitor& monitor);
QueryPlanResult ask(const QueryPlan& plan, host::Monitor& monitor);

QueryPreview preview(const QueryRequest& request);
QueryPreview preview(const QueryPlan& plan);

QueryPlan load_plan(const std::filesystem::path& file);

}  // namespace leaklab::query
