/* Order statistics. */
#ifndef RELQ_BASE_ORDER_H
#define RELQ_BASE_ORDER_H

#include <stddef.h>

void order_sort(double *numbers, size_t count);

/* The number that sorting would put at `place`, in linear time. Shuffles the numbers. */
double order_select(double *numbers, size_t count, size_t place);

#endif
