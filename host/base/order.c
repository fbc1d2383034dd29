#include "base/order.h"

#include <stdlib.h>

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void order_sort(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}

/* Hoare's FIND. */
double order_select(double *numbers, size_t count, size_t place)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)place;
    while (low < high) {
        double pivot = numbers[wanted];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (numbers[up] < pivot)
                up++;
            while (pivot < numbers[down])
                down--;
            if (up <= down) {
                double held = numbers[up];
                numbers[up++] = numbers[down];
                numbers[down--] = held;
            }
        }
        if (down < wanted)
            low = up;
        if (wanted < up)
            high = down;
    }
    return numbers[place];
}
