#include "client/cli/build/matrix.h"

#include <string.h>

#include "client/cli/build/text.h"
#include "support/nearest.h"

typedef struct {
    const Axis *axis;
    const YamlNode *values;
} Condition;

/* Excludes the permutations that meet all of its conditions. */
struct Rule {
    Condition *conditions;
    size_t count;
};

void matrix_read(Matrix *matrix, const YamlNode *node)
{
    *matrix = (Matrix){.axis_count = manifest_count(node), .size = 1};
    matrix->axes = memory_zeroed(matrix->axis_count, sizeof *matrix->axes);
    for (size_t i = matrix->axis_count; i--;) {
        const YamlNode *values = manifest_item(node, i);
        matrix->axes[i] = (Axis){values->key->text, values, matrix->size};
        matrix->size = saturating_product(matrix->size, manifest_count(values));
    }
}

const Axis *matrix_axis(const Matrix *matrix, Bytes name)
{
    for (size_t i = 0; i < matrix->axis_count; i++)
        if (bytes_equal(bytes_of_string(matrix->axes[i].name), name))
            return &matrix->axes[i];
    return NULL;
}

static const YamlNode *chosen_value(const Axis *axis, size_t permutation)
{
    return manifest_item(axis->values, permutation / axis->stride % manifest_count(axis->values));
}

const char *axis_value(const Axis *axis, size_t permutation)
{
    const YamlNode *value = chosen_value(axis, permutation);

    return manifest_is_null(value) ? NULL : value->text;
}

static bool is_among(const YamlNode *value, const YamlNode *values)
{
    for (size_t i = 0; i < manifest_count(values); i++) {
        const YamlNode *other = manifest_item(values, i);
        if (manifest_is_null(value) ? manifest_is_null(other) : !strcmp(value->text, other->text))
            return true;
    }
    return false;
}

static bool check_condition(const Matrix *matrix, const Reading *reading, Condition condition)
{
    const YamlNode *name = condition.values->key;
    Nearest nearest = {.wanted = name->text};

    if (!condition.axis) {
        for (size_t i = 0; i < matrix->axis_count; i++)
            nearest_offer(&nearest, matrix->axes[i].name);
        MANIFEST_FAIL(reading, name, "'%s' is not in the matrix", name->text);
        if (nearest.best)
            buffer_printf(reading->error, "; did you mean '%s'?", nearest.best);
        return false;
    }
    for (size_t i = 0; i < manifest_count(condition.values); i++) {
        const YamlNode *value = manifest_item(condition.values, i);
        if (!is_among(value, condition.axis->values))
            return MANIFEST_FAIL(reading, value, "the matrix never gives %s the value '%s'",
                                 name->text, value->text);
    }
    return true;
}

bool matrix_exclude(Matrix *matrix, const Reading *reading, const YamlNode *rules, bool inherited)
{
    for (size_t i = 0; i < manifest_count(rules); i++) {
        const YamlNode *node = rules->items[i];
        Rule rule = {memory_zeroed(node->count, sizeof *rule.conditions), node->count};

        matrix->rules = memory_extend(matrix->rules, matrix->rule_count, sizeof rule);
        matrix->rules[matrix->rule_count++] = rule;
        for (size_t j = 0; j < rule.count; j++) {
            const YamlNode *values = node->items[j];
            rule.conditions[j] =
                (Condition){matrix_axis(matrix, bytes_of_string(values->key->text)), values};
            if (!inherited && !check_condition(matrix, reading, rule.conditions[j]))
                return false;
        }
    }
    return true;
}

static bool rule_applies(const Rule *rule, size_t permutation)
{
    for (const Condition *each = rule->conditions; each < rule->conditions + rule->count; each++)
        if (!each->axis || !is_among(chosen_value(each->axis, permutation), each->values))
            return false;
    return true;
}

bool matrix_excludes(const Matrix *matrix, size_t permutation)
{
    for (size_t i = 0; i < matrix->rule_count; i++)
        if (rule_applies(&matrix->rules[i], permutation))
            return true;
    return false;
}

void matrix_free(Matrix *matrix)
{
    for (size_t i = 0; i < matrix->rule_count; i++)
        free(matrix->rules[i].conditions);
    free(matrix->rules);
    free(matrix->axes);
    *matrix = (Matrix){};
}
