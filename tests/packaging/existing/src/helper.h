// The project's own library.
#pragma once

float sum(const float* values, long count);
