#include "median.h"

int median(std::vector<int> values) {
    return values[values.size() / 2];
}
