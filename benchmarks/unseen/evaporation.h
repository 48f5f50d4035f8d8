#ifndef EVAPORATION_H
#define EVAPORATION_H

typedef struct weather_day {
    float t_min, t_max; /* Celsius */
    float humidity;     /* 0 to 1 */
    float wind;         /* m/s at 2 m */
    float radiation;    /* net, MJ/m2 */
} weather_day;

#endif
