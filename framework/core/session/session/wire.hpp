// The requests and results that pass between a session and its workers.
#pragma once

#include <leaklab/session.hpp>

#include "executors/wire.hpp"
#include "loader/library.hpp"

namespace cereal {

LEAKLAB_WIRE(Evidence, kind, confidence, basis, law, about, unit)
LEAKLAB_WIRE(Estimate, value, low, high, interval, side, evidence, room_for_bias)
LEAKLAB_WIRE(Metric, name, value, unit, low, high, interval, truth, evidence)
LEAKLAB_WIRE(Claim, epsilon, delta, neighbours, sensitivity, exact, from_data, grid)
LEAKLAB_WIRE(PluginInfo, kind, name, summary, parameters, file)
LEAKLAB_WIRE(CheckRequest, library, settings, overrides, name)
LEAKLAB_WIRE(EstimateRequest, data, a, b, given, each, estimator, settings, overrides, permutations,
             seed, unit, reading, matrix, pairs, select, group, serial, lag, history)
LEAKLAB_WIRE(Estimates::Finding, a, estimate, p_value, warnings, notes, refusal, rows, b, given,
             p_adjusted)
LEAKLAB_WIRE(Estimates, request, rows, findings, table_warnings, warnings)
LEAKLAB_WIRE(AuditRequest, mechanism, settings, overrides, samples, claim, delta, neighbours,
             sensitivity, inputs, draws, confidence, bits, seed, reading)
LEAKLAB_WIRE(Audit::Finding, inputs, claim, delta, steps, lower, exact, event, evidence)
LEAKLAB_WIRE(Audit, findings, confidence, warnings)
LEAKLAB_WIRE(SpecInput, file, text, keys, tables, overrides, allow_commands)
LEAKLAB_WIRE(ReleaseRequest, spec, out, max_leakage, keep_order, save_fit, load_fit, from, cell,
             in_memory, certify)
LEAKLAB_WIRE(Check, on, rows, figure, tail, warnings)
LEAKLAB_WIRE(Certificate, leakage, gap, guess, evidence, rows, earlier)
LEAKLAB_WIRE(Findings, checks, unchecked, distortion, unseen_at_the_fit, certificate, uncertified)
LEAKLAB_WIRE(Budgets, leakage, distortion, certified)
LEAKLAB_WIRE(Release, refusal, table, rounding, fit, file, unit, mechanism, shuffled, rows, secret,
             about, columns, tuned, tuned_parameter, fitted_here, budgets, secret_entropy, findings,
             reached, utility, unmeasured, claim, reading, unclaimed, warnings, cells, typed_cells,
             exposure, dependent_rows, window)
LEAKLAB_WIRE(ApplyRequest, fit_file, fit, data, out, carry, keep_order, reading, allow_commands,
             in_memory)
LEAKLAB_WIRE(Applied, file, mechanism, rows, columns, carried, shuffled, unit, findings, cells,
             typed_cells, warnings)

}  // namespace cereal
