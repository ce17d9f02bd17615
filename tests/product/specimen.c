/* One small plugin of each kind, chosen by -DKIND, built against the frozen header in v1/. Each is
 * sound, until the environment variable FAULT names a rule of `plugins check` for it to break. */
#include <leaklab/abi.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-unused-parameters): the ABI fixes the signatures, and C names every parameter */

static int fault(const char* name) {
  const char* chosen = getenv("FAULT");
  return chosen != NULL && strcmp(chosen, name) == 0;
}

static leaklab_status refuse(const leaklab_context* context, const char* reason) {
  if (!fault("silent"))
    context->output->message(context->output->self, LEAKLAB_MESSAGE_ERROR, reason);
  return LEAKLAB_SKIPPED;
}

/* `own` is a generator's state that starts alike in each call. */
static double uniform(const leaklab_context* context, uint64_t* own) {
  uint64_t word = *own = (*own * 6364136223846793005U) + 1442695040888963407U;
  if (!fault("own generator")) context->random->fill(context->random->self, &word, 1);
  return ((double)(word >> 12) + 0.5) * 0x1p-52;
}

/* Misbehaves, and gives an error to add to a result. */
static double mischief(const leaklab_context* context, size_t rows) {
  static int calls = 0;
  if (fault("crash") || (fault("crash on no rows") && rows == 0)) abort();
  if (fault("hang")) pause();
  if (fault("nan") || (fault("nan on one row") && rows == 1)) return NAN;
  if (fault("memory")) return 1e-9 * ++calls;
  return fault("threads") ? 1e-9 * context->threads : 0;
}

static double* add(const leaklab_builder* builder, const char* name, size_t rows) {
  const leaklab_column shape = {.name = name, .type = LEAKLAB_CONTINUOUS};
  return builder->add_column(builder->self, &shape, rows);
}

/* S and X are a standard normal pair with correlation 0.8. */
static leaklab_status draw(void* self, const leaklab_context* context, size_t rows,
                           const leaklab_builder* secret, const leaklab_builder* data,
                           const leaklab_builder* target) {
  uint64_t own = 0;
  const double error = mischief(context, rows);
  double* s = add(secret, "s", rows);
  double* x = add(data, "x", rows + fault("extra row"));
  for (size_t row = 0; row < rows; ++row) {
    const double radius = sqrt(-2 * log(uniform(context, &own)));
    const double angle = 2 * acos(-1) * uniform(context, &own);
    s[row] = radius * cos(angle);
    x[row] = (0.8 * s[row]) + (0.6 * radius * sin(angle)) + error;
  }
  return LEAKLAB_OK;
}

/* Laplace noise on the first column, rounded down to a whole number under a fault of "atoms". */
static leaklab_status apply(void* self, const leaklab_context* context, const leaklab_frame* data,
                            const leaklab_builder* release) {
  if (data->columns[0].type == LEAKLAB_CATEGORICAL) return refuse(context, "needs a number");
  uint64_t own = 0;
  const double error = mischief(context, data->rows);
  const double scale = *(double*)self;
  double* y = add(release, "x", data->rows);
  for (size_t row = 0; row < data->rows; ++row) {
    const double up = uniform(context, &own);
    const double noise = scale * log(up / uniform(context, &own));
    y[row] = data->columns[0].values[row] + error + (fault("atoms") ? floor(noise + 0.5) : noise);
    if (fault("overwrite")) ((double*)data->columns[0].values)[row] = y[row];
  }
  return LEAKLAB_OK;
}

static leaklab_status log_density(void* self, const leaklab_context* context,
                                  const leaklab_frame* data, const leaklab_frame* release,
                                  double* out) {
  const double scale = *(double*)self * (fault("density scale") ? 1.5 : 1);
  const double mass = fault("density mass") ? 1.2 : 1;
  for (size_t i = 0; i < release->rows * data->rows; ++i) {
    const size_t y = fault("transposed") ? i % release->rows : i / data->rows;
    const size_t x = fault("transposed") ? i / release->rows : i % data->rows;
    const double gap = fabs(release->columns[0].values[y] - data->columns[0].values[x]);
    out[i] = log(mass / (2 * scale)) - (gap / scale);
  }
  return LEAKLAB_OK;
}

static leaklab_status noise(void* self, const leaklab_context* context, size_t column,
                            int32_t* family, double* scale) {
  *family = fault("family") ? LEAKLAB_NOISE_GAUSSIAN : LEAKLAB_NOISE_LAPLACE;
  *scale = *(double*)self * (fault("family") ? sqrt(2) : 1);
  return LEAKLAB_OK;
}

static leaklab_status claim(void* self, const leaklab_context* context, leaklab_claim* made) {
  made->epsilon = 1 / *(double*)self;
  if (fault("epsilon, no density")) made->epsilon *= 0.7;
  if (fault("epsilon, slightly")) made->epsilon *= 0.999;
  made->neighbours = fault("neighbours") ? LEAKLAB_NEIGHBOURS_ANY : LEAKLAB_NEIGHBOURS_L1;
  made->sensitivity = 1;
  return LEAKLAB_OK;
}

static leaklab_status save(void* self, const leaklab_context* context, void* writer,
                           leaklab_status (*put)(void*, const char*, size_t)) {
  return put(writer, self, sizeof(double));
}

static leaklab_status load(void* self, const leaklab_context* context, const char* bytes,
                           size_t count) {
  if (count != sizeof(double)) return fault("loads junk") ? LEAKLAB_OK : refuse(context, "no fit");
  memcpy(self, bytes, count);
  if (fault("lossy fit")) *(double*)self *= 2;
  return LEAKLAB_OK;
}

/* The information of a normal pair with the correlation of the first columns. */
static leaklab_status estimate(void* self, const leaklab_context* context, const leaklab_frame* a,
                               const leaklab_frame* b, const leaklab_cell* cell, int32_t quantity,
                               leaklab_estimate* found) {
  if (fault("refuses") || fault("silent")) return refuse(context, "not today");
  const double error = mischief(context, a->rows);
  const double n = (double)a->rows;
  double sums[5] = {0};
  for (size_t row = 0; row < a->rows; ++row) {
    const double x = a->columns[0].values[row];
    const double y = b->columns[0].values[row];
    const double terms[5] = {x, y, x * x, y * y, x * y};
    for (size_t k = 0; k < 5; ++k) sums[k] += terms[k] / n;
  }
  const double spread = (sums[2] - (sums[0] * sums[0])) * (sums[3] - (sums[1] * sums[1]));
  const double squared = pow(sums[4] - (sums[0] * sums[1]), 2) / spread;
  const int degenerate = a->rows < 3 || (spread == 0 && !fault("nan on constants"));
  found->value = (degenerate || fault("blind") ? 0 : -log1p(-squared) / 2) + error;
  if (fault("biased")) found->value += 0.3;
  return LEAKLAB_OK;
}

static leaklab_status measure(void* self, const leaklab_context* context,
                              const leaklab_cell* cell) {
  const double rows = (double)cell->release.rows + mischief(context, cell->release.rows);
  const leaklab_metric metric = {sizeof(metric), "rows", "", rows, NAN, NAN, 0, NAN};
  if (!fault("mute")) context->output->metric(context->output->self, &metric);
  return LEAKLAB_OK;
}

static const void* find(void* self, const char* ability) {
  static const leaklab_source source = {sizeof(source), draw};
  static const leaklab_mechanism mechanism = {sizeof(mechanism), apply};
  static const leaklab_density density = {sizeof(density), log_density};
  static const leaklab_additive additive = {sizeof(additive), noise};
  static const leaklab_privacy privacy = {sizeof(privacy), claim};
  static const leaklab_state state = {sizeof(state), save, load};
  static const leaklab_estimator estimator = {sizeof(estimator), estimate};
  static const leaklab_measure measurer = {sizeof(measurer), measure};
  static const leaklab_measure sizeless = {0, measure};
  const struct {
    int kind;
    const char* name;
    const void* table;
  } offers[] = {
      {LEAKLAB_KIND_SOURCE, LEAKLAB_ABILITY_SOURCE, &source},
      {LEAKLAB_KIND_MECHANISM, LEAKLAB_ABILITY_MECHANISM, &mechanism},
      {LEAKLAB_KIND_MECHANISM, LEAKLAB_ABILITY_DENSITY,
       fault("epsilon, no density") ? NULL : &density},
      {LEAKLAB_KIND_MECHANISM, LEAKLAB_ABILITY_ADDITIVE, fault("atoms") ? NULL : &additive},
      {LEAKLAB_KIND_MECHANISM, LEAKLAB_ABILITY_PRIVACY, &privacy},
      {LEAKLAB_KIND_MECHANISM, LEAKLAB_ABILITY_STATE, &state},
      {LEAKLAB_KIND_ESTIMATOR, LEAKLAB_ABILITY_ESTIMATOR, &estimator},
      {LEAKLAB_KIND_MEASURE, LEAKLAB_ABILITY_MEASURE, fault("no size") ? &sizeless : &measurer}};
  for (size_t i = 0; i < sizeof(offers) / sizeof(offers[0]) && !fault("no ability"); ++i) {
    if (offers[i].kind == KIND && strcmp(offers[i].name, ability) == 0) return offers[i].table;
  }
  return fault("any ability") ? &measurer : NULL;
}

static leaklab_status create(const leaklab_context* context, const leaklab_value* settings,
                             leaklab_object* object) {
  double* scale = malloc(sizeof(double));
  if (scale == NULL) return refuse(context, "out of memory");
  *scale = settings->items[0].real;
  *object = (leaklab_object){scale, find, free};
  return LEAKLAB_OK;
}

const leaklab_plugin* leaklab_plugin_entry(void) {
  static leaklab_value usual = {.type = LEAKLAB_VALUE_REAL, .real = 1};
  static leaklab_parameter scale = {.size = sizeof(scale),
                                    .name = "scale",
                                    .help = "Of the mechanism's noise",
                                    .type = LEAKLAB_VALUE_REAL,
                                    .minimum = 0.1,
                                    .maximum = 10,
                                    .default_value = &usual};
  static const leaklab_parameter* const parameters[] = {&scale};
  static leaklab_plugin plugin = {sizeof(plugin), LEAKLAB_ABI_VERSION, KIND, "specimen",
                                  "For tests",    parameters,          1,    create};
  if (fault("crash on loading")) abort();
  if (fault("version")) plugin.abi_version = 99;
  if (fault("other name")) plugin.name = "other";
  if (fault("reserved name")) scale.name = "label";
  if (fault("no help")) scale.help = "";
  if (fault("bad default")) usual.real = -1;
  return &plugin;
}

/* NOLINTEND(misc-unused-parameters) */
