/* Numbers in files have a decimal point, whatever locale the calling program has set. */
#ifndef RELQ_BASE_C_LOCALE_H
#define RELQ_BASE_C_LOCALE_H

#include <locale.h>

/* Switches this thread to the C locale. Hand the result to c_locale_leave. */
static inline locale_t c_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void c_locale_leave(locale_t before)
{
    freelocale(uselocale(before));
}

#endif
