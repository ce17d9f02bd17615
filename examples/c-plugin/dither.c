/* A mechanism in plain C. It rounds each number up or down to a multiple of `step`, at random and
 * without bias: Y = step * floor(X / step + U), with U uniform on [0, 1). It hides nothing coarser
 * than a step, and gives no differential privacy.
 *
 *   cc -shared -fPIC -I PREFIX/include dither.c -lm -o mechanism-dither.so
 */
#include <leaklab/abi.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct leaklab_dither {
  double step;
};

static leaklab_status fail(const leaklab_context* context, const char* reason) {
  context->output->message(context->output->self, LEAKLAB_MESSAGE_ERROR, reason);
  return LEAKLAB_FAILED;
}

static double uniform(const leaklab_random* random) {
  uint64_t word = 0;
  random->fill(random->self, &word, 1);
  return (double)(word >> 11) * 0x1p-53;
}

static leaklab_status apply(void* self, const leaklab_context* context, const leaklab_frame* data,
                            const leaklab_builder* release) {
  const double step = ((const struct leaklab_dither*)self)->step;
  for (size_t k = 0; k < data->column_count; ++k) {
    leaklab_column column = data->columns[k];
    const int numeric = column.type != LEAKLAB_CATEGORICAL;
    if (numeric) column.type = LEAKLAB_CONTINUOUS;
    double* values = release->add_column(release->self, &column, data->rows);
    if (values == NULL) return fail(context, "out of memory");
    for (size_t row = 0; row < data->rows; ++row) {
      const double x = column.values[row];
      values[row] = numeric ? step * floor(x / step + uniform(context->random)) : x;
    }
  }
  return LEAKLAB_OK;
}

static const void* find(void* self, const char* ability) {
  static const leaklab_mechanism mechanism = {sizeof(leaklab_mechanism), apply};
  (void)self;
  return strcmp(ability, LEAKLAB_ABILITY_MECHANISM) == 0 ? &mechanism : NULL;
}

static leaklab_status create(const leaklab_context* context, const leaklab_value* settings,
                             leaklab_object* object) {
  struct leaklab_dither* dither = calloc(1, sizeof(struct leaklab_dither));
  if (dither == NULL) return fail(context, "out of memory");
  for (size_t i = 0; i < settings->count; ++i) {
    if (strcmp(settings->items[i].key, "step") == 0) dither->step = settings->items[i].real;
  }
  *object = (leaklab_object){dither, find, free};
  return LEAKLAB_OK;
}

const leaklab_plugin* leaklab_plugin_entry(void) {
  static const leaklab_value one = {.type = LEAKLAB_VALUE_REAL, .real = 1};
  static const leaklab_parameter step = {.size = sizeof(leaklab_parameter),
                                         .name = "step",
                                         .help = "Spacing of the output",
                                         .type = LEAKLAB_VALUE_REAL,
                                         .flags = LEAKLAB_PARAMETER_ABOVE_MINIMUM,
                                         .minimum = 0,
                                         .maximum = INFINITY,
                                         .default_value = &one};
  static const leaklab_parameter* const parameters[] = {&step};
  static const leaklab_plugin plugin = {.size = sizeof(leaklab_plugin),
                                        .abi_version = LEAKLAB_ABI_VERSION,
                                        .kind = LEAKLAB_KIND_MECHANISM,
                                        .name = "dither",
                                        .summary = "Rounds each number up or down at random",
                                        .parameters = parameters,
                                        .parameter_count = 1,
                                        .create = create};
  return &plugin;
}
