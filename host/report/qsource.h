/* What the reports of the Q-table methods share, and their summaries as JSON. */
#ifndef RELQ_REPORT_QSOURCE_H
#define RELQ_REPORT_QSOURCE_H

#include "relq/qtables.h"
#include "report/json_parts.h"
#include "report/phrase.h"

/* The size, how it was learned, and the device. */
void qsource_print(const page *out, const relq_qsource *source);

/* Four digits, or "-" for NaN. */
phrase phrase_value(double value);
#define VALUE(value) (phrase_value(value).text)

/* Long courses are thinned to about ten lines, the last among them. */
static inline bool checkpoint_is_printed(uint32_t checkpoint, uint32_t count)
{
    return (count - 1 - checkpoint) % ((count + 11) / 12) == 0;
}

/* Whether a relevance cannot be told from the noise of learning. */
bool vrl_is_noise(const relq_vrl *result, const relq_relevance *variable);

/* The limits of the verdicts, and what would decide more. `subject` is a relq_qtest. */
void qtest_print_advice(const page *out, const void *subject);

json_t *spread_json(relq_spread spread);

/* The keys that every summary has. `settings` holds the method's own, and gets the learning's. */
json_t *qsource_json(const relq_qsource *source, json_t *settings);

json_t *vrl_json(const relq_vrl *result);
json_t *nrl_json(const relq_nrl *result);
relq_status qtest_json(const relq_qtest *result, json_t **root, relq_error *error);

#endif
