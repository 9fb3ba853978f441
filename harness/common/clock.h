#pragma once

/* Seconds since some moment in the past; never goes back. */
double monotonic_seconds(void);
void sleep_seconds(double seconds);
