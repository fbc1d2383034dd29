#ifndef RELQ_ANALYSIS_ANALYSIS_H
#define RELQ_ANALYSIS_ANALYSIS_H

#include "relq/analysis.h"

/* relq_analyze on a device that need not have passed its check, which is itself an analysis. */
relq_status analysis_unchecked(const relq_counts *counts, relq_device *device,
                               const relq_analysis_settings *settings, relq_analysis **analysis,
                               relq_error *error);

#endif
