/* The leaklab plugin boundary, in plain C. A plugin can be written from this header alone.
 *
 * A library holds one plugin and exports one function, leaklab_plugin_entry(). The host makes
 * objects from it, and asks each object for abilities by name.
 *
 * Rules that hold everywhere, unless a comment says otherwise:
 * - Ownership. Arguments are borrowed until the call returns. Whoever allocates, frees.
 * - Threads. One thread at a time calls an object, and only that thread uses the context.
 * - Text is UTF-8 and ends with a zero byte. Information is in nats. NaN stands for "unknown".
 * - Growth. A struct that starts with `size` may gain members, beyond its last sizeof and never in
 *   its padding. Set `size` to the sizeof that you compiled with, and touch no member beyond the
 *   `size` that you are given. A member that is missing reads as zero, which therefore means what
 *   held before it came; a missing function is an ability that is lacking. Other structs never
 *   change.
 * - Reproducibility. A result depends on the settings, the inputs and the random stream only, and
 *   never on the number of threads.
 */
#ifndef LEAKLAB_ABI_H
#define LEAKLAB_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LEAKLAB_ABI_VERSION 1
#define LEAKLAB_EXPORT __attribute__((visibility("default")))

/* Before returning anything but LEAKLAB_OK, say why in a LEAKLAB_MESSAGE_ERROR. */
typedef int32_t leaklab_status;
enum {
  LEAKLAB_OK = 0,
  LEAKLAB_FAILED = 1,
  LEAKLAB_SKIPPED = 2,   /* the plugin does not apply to this input */
  LEAKLAB_BAD_INPUT = 3, /* the user must change a setting or a file */
  LEAKLAB_CANCELLED = 4
};

/* ---- Frames ---- */

/* The category that stands for a missing value. */
#define LEAKLAB_GAP "?"

/* Ends the name of a gap mark; see LEAKLAB_ABILITY_GAPS. No column of a file ends in a space. */
#define LEAKLAB_GAP_MARK " (gap) "

enum { LEAKLAB_CONTINUOUS = 0, LEAKLAB_INTEGER = 1, LEAKLAB_CATEGORICAL = 2 };

typedef struct leaklab_column {
  const char* name;
  int32_t type;
  const double* values;      /* one a row, all finite; a category is an index into `levels` */
  const char* const* levels; /* names of the categories; some may not occur */
  size_t level_count;
} leaklab_column;

typedef struct leaklab_frame {
  size_t rows;
  size_t column_count;
  const leaklab_column* columns;
} leaklab_frame;

/* Receives a frame, and belongs to the caller. */
typedef struct leaklab_builder {
  size_t size;
  void* self;
  /* Copies the name, type and levels of `shape`, and returns `rows` zeros for the plugin to fill,
   * valid until its call returns. NULL if memory is short or `rows` differs between columns. */
  double* (*add_column)(void* self, const leaklab_column* shape, size_t rows);
} leaklab_builder;

/* ---- Parameters ---- */

enum {
  LEAKLAB_VALUE_BOOLEAN = 0,
  LEAKLAB_VALUE_INTEGER = 1,
  LEAKLAB_VALUE_REAL = 2,
  LEAKLAB_VALUE_TEXT = 3,
  LEAKLAB_VALUE_LIST = 4,
  LEAKLAB_VALUE_TABLE = 5
};

typedef struct leaklab_value {
  int32_t type;
  const char* key; /* set on the items of a table */
  int64_t integer; /* also a boolean, as 0 or 1 */
  double real;
  const char* text;
  const struct leaklab_value* items;
  size_t count;
} leaklab_value;

enum {
  LEAKLAB_PARAMETER_REQUIRED = 1 << 0,
  LEAKLAB_PARAMETER_KEYED = 1 << 1,         /* a table from names to such values */
  LEAKLAB_PARAMETER_ABOVE_MINIMUM = 1 << 2, /* the minimum itself is not allowed */
  LEAKLAB_PARAMETER_BELOW_MAXIMUM = 1 << 3,
  LEAKLAB_PARAMETER_PATH = 1 << 4,       /* an input file: relative to the spec, and hashed */
  LEAKLAB_PARAMETER_PROGRAM = 1 << 5,    /* a program and its arguments: needs --allow-commands */
  LEAKLAB_PARAMETER_SWEEPS_ALL = 1 << 6, /* "all" in a spec sweeps the choices */
  LEAKLAB_PARAMETER_INFORMATION = 1 << 7 /* written in the spec's unit, received in nats */
};

typedef struct leaklab_parameter {
  size_t size;
  const char* name;
  const char* help;
  int32_t type;  /* LEAKLAB_VALUE_BOOLEAN to LEAKLAB_VALUE_TEXT */
  int32_t depth; /* 0: one value, 1: a list, 2: a list of lists */
  uint32_t flags;
  double minimum; /* of numbers; infinite for no limit */
  double maximum;
  const char* const* choices; /* of text; none allows any */
  size_t choice_count;
  const leaklab_value* default_value; /* NULL: left out of the settings unless the user sets it */
} leaklab_parameter;

/* ---- What the host lends ---- */

typedef struct leaklab_random {
  size_t size;
  void* self;
  void (*fill)(void* self, uint64_t* words, size_t count);
  /* 1: the words are cryptographic and protect published data, so never use them to seed another
   * generator. Any thread may call `fill` on such a stream. */
  int32_t secure;
} leaklab_random;

enum {
  LEAKLAB_MESSAGE_NOTE = 0,    /* stored with the result */
  LEAKLAB_MESSAGE_WARNING = 1, /* stored, and shown: the result may mislead */
  LEAKLAB_MESSAGE_ERROR = 2
};

enum {
  LEAKLAB_INTERVAL_NONE = 0,
  LEAKLAB_INTERVAL_SAMPLING = 1, /* spread, and no bias but an estimate's `room_for_bias` */
  LEAKLAB_INTERVAL_BOUND = 2     /* holds the truth at the stated confidence */
};

enum {
  LEAKLAB_EVIDENCE_UNSTATED = 0, /* an upper bound with LEAKLAB_INTERVAL_BOUND, else an estimate */
  LEAKLAB_EVIDENCE_ESTIMATE = 1,
  LEAKLAB_EVIDENCE_LOWER_BOUND = 2, /* the truth is at least `low`, or with no interval `value` */
  LEAKLAB_EVIDENCE_UPPER_BOUND = 3, /* the truth is at most `high`, or with no interval `value` */
  LEAKLAB_EVIDENCE_EXACT = 4        /* no randomness went into the number */
};

enum {
  LEAKLAB_BASIS_UNSTATED = 0,
  LEAKLAB_BASIS_ASYMPTOTIC = 1,   /* the confidence is reached as the draws grow many */
  LEAKLAB_BASIS_FINITE_SAMPLE = 2 /* it holds for any number of draws */
};

enum {
  LEAKLAB_LAW_UNSTATED = 0,  /* of a set of rows: the table's for a bound, else the population's */
  LEAKLAB_LAW_SOURCE = 1,    /* the law that the source draws from */
  LEAKLAB_LAW_TABLE = 2,     /* the rows at hand, each equally likely */
  LEAKLAB_LAW_POPULATION = 3 /* the people whom those rows stand for */
};

/* What stands behind a number. All zeros state nothing. */
typedef struct leaklab_evidence {
  int32_t kind;
  int32_t basis;
  int32_t law;
  double confidence; /* how often the interval, or the bound, holds; 0 or NaN stands for 0.95 */
} leaklab_evidence;

typedef struct leaklab_metric {
  size_t size;
  const char* name;
  const char* unit; /* "nats" is converted to the spec's unit */
  double value;
  double low;
  double high;
  int32_t interval;
  double truth;
  leaklab_evidence evidence;
} leaklab_metric;

typedef struct leaklab_curve {
  size_t size;
  const char* name;
  const char* x_label;
  const char* y_label;
  const double* x;
  const double* y;
  size_t count;
} leaklab_curve;

/* Takes what a plugin has to say, and copies it. */
typedef struct leaklab_output {
  size_t size;
  void* self;
  void (*message)(void* self, int32_t level, const char* text);
  void (*metric)(void* self, const leaklab_metric* metric);
  void (*curve)(void* self, const leaklab_curve* curve);
  void (*progress)(void* self, double fraction);
  int32_t (*cancelled)(void* self); /* 1: stop soon. Any thread may ask. */
} leaklab_output;

/* A source, mechanism, estimator or measure with its settings. Only its maker destroys it. */
typedef struct leaklab_object {
  void* self;
  /* The table of that ability, which lives as long as the object, or NULL. The answer may depend on
   * the settings. Each function in a table takes this `self`. */
  const void* (*find)(void* self, const char* ability);
  void (*destroy)(void* self);
} leaklab_object;

enum {
  LEAKLAB_KIND_SOURCE = 0,
  LEAKLAB_KIND_MECHANISM = 1,
  LEAKLAB_KIND_ESTIMATOR = 2,
  LEAKLAB_KIND_MEASURE = 3
};

struct leaklab_context;

typedef struct leaklab_host {
  size_t size;
  void* self;
  /* Makes another plugin's object from a table of settings. LEAKLAB_SKIPPED: not installed. */
  leaklab_status (*create)(void* self, const struct leaklab_context* context, int32_t kind,
                           const char* name, const leaklab_value* settings, leaklab_object* object);
  /* The table of a service, which lives as long as the host, or NULL. */
  const void* (*find)(void* self, const char* service);
} leaklab_host;

/* How the rows of a call depend on each other; see LEAKLAB_ABILITY_BLOCKS. */
typedef struct leaklab_blocks {
  size_t size;
  size_t rows;
  /* For each row, a number below `count`; each occurs. A block is a group, such as one person's
   * rows, or a stretch of a series so long that blocks are nearly independent of each other. */
  const uint32_t* of_row;
  size_t count;
  /* For each row, its time or its group. Two rows whose places differ by at most `reach` are alike
   * for that reason alone, so neither is evidence about the other. */
  const int64_t* places;
  int64_t reach;
} leaklab_blocks;

/* To call another object, pass this on, or a copy with a stream or an output of your own. */
typedef struct leaklab_context {
  size_t size;
  const leaklab_host* host;
  const leaklab_random* random;
  const leaklab_output* output;
  uint32_t threads; /* how many the call may keep busy; at least 1 */
  /* NULL: the rows are independent. Pass on only blocks that are of the rows that you pass. */
  const leaklab_blocks* blocks;
} leaklab_context;

/* A service: the host's reader of data files. `options` is a table with `columns`, a list of names
 * (none: all), and any of the `table` source's keys on types, missing cells and format. With
 * `others = true` all other columns follow; `distinct = true` refuses a column named twice. With
 * `missing = "pass"` no row is dropped: a gap is NaN, or the category LEAKLAB_GAP. */
#define LEAKLAB_SERVICE_TABLE_READER "leaklab.table-reader"
typedef struct leaklab_table_reader {
  size_t size;
  leaklab_status (*read)(const leaklab_context* context, const char* path,
                         const leaklab_value* options, const leaklab_builder* table);
  /* For names with patterns, whose number of columns only the file tells. `roles`, in place of
   * `columns`, is a list of lists of names. Each list has one of the `tables`, and the others have
   * the last. A pattern leaves out what another list names, or an earlier one has taken. */
  leaklab_status (*read_roles)(const leaklab_context* context, const char* path,
                               const leaklab_value* options, const leaklab_builder* const* tables,
                               size_t count);
} leaklab_table_reader;

/* ---- Abilities of a source ---- */

/* Required. Draws independent rows of the secret S, the data X and, if there is one, a target. */
#define LEAKLAB_ABILITY_SOURCE "leaklab.source"
typedef struct leaklab_source {
  size_t size;
  leaklab_status (*draw)(void* self, const leaklab_context* context, size_t rows,
                         const leaklab_builder* secret, const leaklab_builder* data,
                         const leaklab_builder* target);
} leaklab_source;

/* The source is a fixed set of rows. `draw` is then asked for all of them, and gives them in their
 * own order; the host shuffles and samples. */
#define LEAKLAB_ABILITY_POPULATION "leaklab.population"
typedef struct leaklab_population {
  size_t size;
  leaklab_status (*rows)(void* self, const leaklab_context* context, size_t* rows);
} leaklab_population;

/* The secret that `draw` gives is a coarser form, such as bins, of what is to be protected. Gives
 * the exact values of all rows of a population, in the order and under the names of `draw`. */
#define LEAKLAB_ABILITY_EXACT_SECRET "leaklab.exact-secret"
typedef struct leaklab_exact_secret {
  size_t size;
  leaklab_status (*exact_secret)(void* self, const leaklab_context* context,
                                 const leaklab_builder* secret);
} leaklab_exact_secret;

/* Gives the host all rows of a population, so that it need not be held twice. Here a number may be
 * NaN, for a gap. `exact_secret` is filled only if the secret is a coarser form. Sets `counts_gaps`
 * to 1 if a gap is a value to estimates, and to 0 if they are to leave its row out. The host then
 * destroys the object, and serves the rows itself. */
#define LEAKLAB_ABILITY_HAND_OVER "leaklab.hand-over"
typedef struct leaklab_hand_over {
  size_t size;
  leaklab_status (*hand_over)(void* self, const leaklab_context* context,
                              const leaklab_builder* secret, const leaklab_builder* data,
                              const leaklab_builder* target, const leaklab_builder* exact_secret,
                              int32_t* counts_gaps);
} leaklab_hand_over;

/* The rows are not independent after all. Sets `serial` to 1 if they come in time order. A
 * population may give `groups` one column, without gaps, in which the rows of a group agree; with
 * both, each group is a series. The host asks before `hand_over`. */
#define LEAKLAB_ABILITY_DEPENDENCE "leaklab.dependence"
typedef struct leaklab_dependence {
  size_t size;
  leaklab_status (*dependence)(void* self, const leaklab_context* context,
                               const leaklab_builder* groups, int32_t* serial);
} leaklab_dependence;

/* The true I(S;X). */
#define LEAKLAB_ABILITY_INFORMATION "leaklab.information"
typedef struct leaklab_information {
  size_t size;
  leaklab_status (*information)(void* self, const leaklab_context* context, double* nats);
} leaklab_information;

/* (S, X) is jointly normal. Gives its covariance as a square frame, the columns of S first. */
#define LEAKLAB_ABILITY_GAUSSIAN_LAW "leaklab.gaussian-law"
typedef struct leaklab_gaussian_law {
  size_t size;
  leaklab_status (*covariance)(void* self, const leaklab_context* context,
                               const leaklab_builder* covariance);
} leaklab_gaussian_law;

/* X takes finitely many values. Gives each pair of S and X as a row, and its probability as one
 * column. S may be replaced by a function of it that keeps all that it says about X. */
#define LEAKLAB_ABILITY_DISCRETE_LAW "leaklab.discrete-law"
typedef struct leaklab_discrete_law {
  size_t size;
  leaklab_status (*atoms)(void* self, const leaklab_context* context, const leaklab_builder* secret,
                          const leaklab_builder* data, const leaklab_builder* probability);
} leaklab_discrete_law;

/* Draws one row of X given each row of `secret`. */
#define LEAKLAB_ABILITY_DRAW_GIVEN "leaklab.draw-given"
typedef struct leaklab_draw_given {
  size_t size;
  leaklab_status (*draw_given)(void* self, const leaklab_context* context,
                               const leaklab_frame* secret, const leaklab_builder* data);
} leaklab_draw_given;

/* ---- Abilities of a mechanism ----
 * The host calls `prepare`, then `fit` or `load`, and only then the rest. A numeric parameter named
 * `max_leakage` or `max_distortion` is taken as the mechanism's budget. */

/* Required. Turns each row of X into a row of Y, independently of the other rows. */
#define LEAKLAB_ABILITY_MECHANISM "leaklab.mechanism"
typedef struct leaklab_mechanism {
  size_t size;
  leaklab_status (*apply)(void* self, const leaklab_context* context, const leaklab_frame* data,
                          const leaklab_builder* release);
} leaklab_mechanism;

/* Shows the columns of X, to check them or to take cheap summaries such as a spread. */
#define LEAKLAB_ABILITY_PREPARE "leaklab.prepare"
typedef struct leaklab_prepare {
  size_t size;
  leaklab_status (*prepare)(void* self, const leaklab_context* context, const leaklab_frame* data);
} leaklab_prepare;

/* Learns from rows of (S, X); the mechanism is then judged on other rows. `target` may have no
 * columns. Metrics and curves that it reports are stored. */
#define LEAKLAB_ABILITY_FIT "leaklab.fit"
typedef struct leaklab_fit {
  size_t size;
  leaklab_status (*fit)(void* self, const leaklab_context* context, const leaklab_frame* secret,
                        const leaklab_frame* data, const leaklab_frame* target);
} leaklab_fit;

/* Sets out[i * data->rows + j] to ln p(release row i | data row j): a density in noisy columns, a
 * probability in discrete or untouched ones, and minus infinity where impossible. It must not
 * change the object: several threads may call it at once, each with its own context. */
#define LEAKLAB_ABILITY_DENSITY "leaklab.density"
typedef struct leaklab_density {
  size_t size;
  leaklab_status (*log_density)(void* self, const leaklab_context* context,
                                const leaklab_frame* data, const leaklab_frame* release,
                                double* out);
} leaklab_density;

/* What `apply` gives is a code, and what is published is made from the code and the random
 * stream alone, such as a reconstruction. Estimators and `log_density` see the code, whose leakage
 * bounds the published rows'; measures and files get the published rows. */
#define LEAKLAB_ABILITY_DECODE "leaklab.decode"
typedef struct leaklab_decode {
  size_t size;
  leaklab_status (*decode)(void* self, const leaklab_context* context, const leaklab_frame* code,
                           const leaklab_builder* published);
} leaklab_decode;

enum {
  LEAKLAB_NOISE_NONE = 0,
  LEAKLAB_NOISE_GAUSSIAN = 1, /* scale: the standard deviation */
  LEAKLAB_NOISE_LAPLACE = 2,  /* scale: b, in a density proportional to exp(-|z| / b) */
  LEAKLAB_NOISE_UNIFORM = 3   /* scale: the half width */
};

/* Y is X plus independent noise in each column. Gives the noise of one column of X. */
#define LEAKLAB_ABILITY_ADDITIVE "leaklab.additive"
typedef struct leaklab_additive {
  size_t size;
  leaklab_status (*noise)(void* self, const leaklab_context* context, size_t column,
                          int32_t* family, double* scale);
} leaklab_additive;

enum {
  LEAKLAB_NEIGHBOURS_ANY = 0, /* any two rows of X: local differential privacy */
  LEAKLAB_NEIGHBOURS_L1 = 1,  /* two rows within `sensitivity` of each other in that norm */
  LEAKLAB_NEIGHBOURS_L2 = 2,
  LEAKLAB_NEIGHBOURS_MAX = 3
};

typedef struct leaklab_claim {
  size_t size;
  double epsilon;
  double delta;
  int32_t neighbours;
  double sensitivity;
  int32_t exact;     /* 1: it holds for the very bits of the output, not only for real numbers */
  int32_t from_data; /* 1: a scale, a bound or the categories came from the data */
  double grid;       /* the coarsest spacing of an exact numeric output, or 0 */
} leaklab_claim;

/* Claims (epsilon, delta)-differential privacy for the whole output row. The caller sets
 * `claim->size`. LEAKLAB_SKIPPED says why there is no claim on these columns. */
#define LEAKLAB_ABILITY_PRIVACY "leaklab.privacy"
typedef struct leaklab_privacy {
  size_t size;
  leaklab_status (*claim)(void* self, const leaklab_context* context, leaklab_claim* claim);
} leaklab_privacy;

/* The settings promise something of a whole released table, such as the size of its groups. Reports
 * as metrics what a release of these rows reaches, and returns LEAKLAB_FAILED if that falls short.
 */
#define LEAKLAB_ABILITY_PROMISES "leaklab.promises"
typedef struct leaklab_promises {
  size_t size;
  leaklab_status (*check_promises)(void* self, const leaklab_context* context,
                                   const leaklab_frame* secret, const leaklab_frame* data);
} leaklab_promises;

/* Saves all that `prepare` and `fit` learned, through one call of `write`, and loads it into an
 * object with the same settings. The host gives categories the same codes again. Users keep these
 * bytes, so start them with a version, and check them on loading. */
#define LEAKLAB_ABILITY_STATE "leaklab.state"
typedef struct leaklab_state {
  size_t size;
  leaklab_status (*save)(void* self, const leaklab_context* context, void* writer,
                         leaklab_status (*write)(void* writer, const char* bytes, size_t count));
  leaklab_status (*load)(void* self, const leaklab_context* context, const char* bytes,
                         size_t count);
} leaklab_state;

/* ---- Abilities of estimators and measures ---- */

/* What a method may know of its cell. With no mechanism, Y = X and `mechanism` is the identity. */
typedef struct leaklab_cell {
  size_t size;
  leaklab_frame secret;
  leaklab_frame data;
  leaklab_frame release;
  leaklab_frame target; /* may have no columns */
  leaklab_object source;
  leaklab_object mechanism;
} leaklab_cell;

enum { LEAKLAB_LEAKAGE = 0 /* A is S, B is Y */, LEAKLAB_UTILITY = 1 /* A is X, B is Y */ };

/* Which way an estimate errs by construction. */
enum { LEAKLAB_SIDE_NONE = 0, LEAKLAB_SIDE_LOWER = 1, LEAKLAB_SIDE_UPPER = 2 };

/* The caller sets `size`, and the rest to unknown. Intervals are at 95% unless `evidence` says, or
 * a numeric parameter named `confidence`, which tuning raises so that all its tries hold at once.
 */
typedef struct leaklab_estimate {
  size_t size;
  double value;
  double low;
  double high;
  int32_t interval;
  int32_t side;
  leaklab_evidence evidence; /* only if `size` reaches this far, as are those below */
  /* The part of `high` that allows for what the estimator may have missed, beyond its spread. Both
   * are infinite if the upper end is open: the rows are too few to tell. */
  double room_for_bias;
} leaklab_estimate;

/* Required of an estimator. Estimates I(A;B). `cell` is NULL when A and B come from no cell, and
 * `quantity` then means nothing. */
#define LEAKLAB_ABILITY_ESTIMATOR "leaklab.estimator"
typedef struct leaklab_estimator {
  size_t size;
  leaklab_status (*estimate)(void* self, const leaklab_context* context, const leaklab_frame* a,
                             const leaklab_frame* b, const leaklab_cell* cell, int32_t quantity,
                             leaklab_estimate* estimate);
} leaklab_estimator;

/* Estimates I(A;B | given) directly. Without it, or if the value is left unknown, the host averages
 * over rows with equal given values where it can, and otherwise subtracts two estimates. */
#define LEAKLAB_ABILITY_CONDITIONAL "leaklab.conditional"
typedef struct leaklab_conditional {
  size_t size;
  leaklab_status (*estimate_given)(void* self, const leaklab_context* context,
                                   const leaklab_frame* a, const leaklab_frame* b,
                                   const leaklab_frame* given, leaklab_estimate* estimate);
} leaklab_conditional;

/* Required of a measure. Reports metrics and curves to the context's output. */
#define LEAKLAB_ABILITY_MEASURE "leaklab.measure"
typedef struct leaklab_measure {
  size_t size;
  leaklab_status (*measure)(void* self, const leaklab_context* context, const leaklab_cell* cell);
} leaklab_measure;

/* ---- Abilities of mechanisms, estimators and measures ---- */

enum {
  LEAKLAB_GAPS_LEFT_OUT = 0, /* it sees only complete rows, as without this ability */
  LEAKLAB_GAPS_MARKED = 1,   /* it sees the marks too. A mechanism may release marks of its own */
  LEAKLAB_GAPS_PASSED = 2    /* of a mechanism that changes each cell by itself and keeps its name:
                                it sees no marks, and the host puts the gaps back */
};

/* The object takes rows with gaps. Values stay finite: a gap holds a stand-in, which is one of its
 * column's known values. A categorical column, its mark, is LEAKLAB_GAP in just those rows, and has
 * the column's name and then LEAKLAB_GAP_MARK. A categorical column may be LEAKLAB_GAP itself.
 * Marks follow all other columns, except in the release that an estimator is given. */
#define LEAKLAB_ABILITY_GAPS "leaklab.gaps"
typedef struct leaklab_gaps {
  size_t size;
  leaklab_status (*treatment)(void* self, const leaklab_context* context, int32_t* treatment);
} leaklab_gaps;

/* With `*takes` set to 1, the object is given dependent rows as they are, and their `blocks` in the
 * context of `estimate`, `estimate_given`, `measure` and `fit`. It then keeps each block on one
 * side of every split, and takes its errors over blocks. Any other estimator is given rows that are
 * far apart, several sets in turn, and the host joins its answers. Any other measure is given all
 * rows, and loses its intervals. */
#define LEAKLAB_ABILITY_BLOCKS "leaklab.blocks"
typedef struct leaklab_takes_blocks {
  size_t size;
  leaklab_status (*takes_blocks)(void* self, const leaklab_context* context, int32_t* takes);
} leaklab_takes_blocks;

/* ---- The entry point ---- */

/* It lives, with all that it points to, as long as the library is loaded. */
typedef struct leaklab_plugin {
  size_t size;
  uint32_t abi_version; /* LEAKLAB_ABI_VERSION */
  int32_t kind;
  const char* name; /* lower-case letters, digits and underscores */
  const char* summary;
  const leaklab_parameter* const* parameters;
  size_t parameter_count;
  /* `settings` is a table that the host has checked against `parameters`, defaults filled in. */
  leaklab_status (*create)(const leaklab_context* context, const leaklab_value* settings,
                           leaklab_object* object);
} leaklab_plugin;

/* Name the library KIND-NAME.so (estimator-ksg.so), and the host opens it only when it is used. */
LEAKLAB_EXPORT const leaklab_plugin* leaklab_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif /* LEAKLAB_ABI_H */
