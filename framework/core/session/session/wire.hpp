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
             seed, unit, reading, matrix, pairs, select, group, serial, lag, history, lags)
LEAKLAB_WIRE(Estimates::Finding, a, estimate, p_value, warnings, notes, refusal, rows, b, given,
             p_adjusted, lag)
LEAKLAB_WIRE(Estimates, request, rows, findings, table_warnings, warnings)
LEAKLAB_WIRE(AuditRequest, mechanism, settings, overrides, samples, claim, delta, neighbours,
             sensitivity, inputs, draws, confidence, bits, seed, reading)
LEAKLAB_WIRE(Audit::Finding, inputs, claim, delta, steps, lower, exact, event, evidence)
LEAKLAB_WIRE(Audit, findings, confidence, warnings)
LEAKLAB_WIRE(Curve, name, x_label, y_label, x, y)
LEAKLAB_WIRE(ReviewRecord::File, role, name, hash, in_memory, is_release)
LEAKLAB_WIRE(ReviewRecord, file, date, files, settings)
LEAKLAB_WIRE(AssessRequest, original, released, control, secret, known, columns, target, confidence,
             exposed, seed, reading, record)
LEAKLAB_WIRE(Assessment::Attack, name, members_hit, control_hit, value, low, high)
LEAKLAB_WIRE(Assessment::Risk, figure, unjudged, attacks)
LEAKLAB_WIRE(Assessment::Exposed, row, attack, column, released_row, distance, chance)
LEAKLAB_WIRE(Assessment::Copies, exact, near, exact_by_chance, near_by_chance)
LEAKLAB_WIRE(Assessment, original_rows, released_rows, control_rows, columns, secret, known,
             confidence, seed, membership, singling_out, linkability, inference, trade_off, copies,
             exposed, fidelity, record, warnings)
LEAKLAB_WIRE(SpecInput, file, text, keys, tables, overrides, allow_commands)
LEAKLAB_WIRE(ReleaseRequest, spec, out, max_leakage, keep_order, save_fit, load_fit, from, cell,
             in_memory, certify, record)
LEAKLAB_WIRE(Check, on, rows, figure, tail, warnings)
LEAKLAB_WIRE(Certificate, leakage, gap, guess, evidence, rows, earlier)
LEAKLAB_WIRE(Findings, checks, unchecked, distortion, unseen_at_the_fit, certificate, uncertified)
LEAKLAB_WIRE(Budgets, leakage, distortion, certified)
LEAKLAB_WIRE(Release, refusal, table, rounding, fit, file, unit, mechanism, shuffled, rows, secret,
             about, columns, tuned, tuned_parameter, fitted_here, budgets, secret_entropy, findings,
             reached, utility, unmeasured, claim, reading, unclaimed, warnings, cells, typed_cells,
             exposure, dependent_rows, window, record)
LEAKLAB_WIRE(ApplyRequest, fit_file, fit, data, out, carry, keep_order, reading, allow_commands,
             in_memory)
LEAKLAB_WIRE(Applied, file, mechanism, rows, columns, carried, shuffled, unit, findings, cells,
             typed_cells, warnings)

}  // namespace cereal
