/* Penman-Monteith reference evapotranspiration, in mm, for n grid cells on each of m days. */
#include "evaporation.h"
#include "both_languages.h"

GW_FUNC float saturation_pressure(float t)
{
    return 0.6108f * exp(17.27f * t / (t + 237.3f));
}

GW_KERNEL void evaporation(GLOBAL const weather_day *weather, GLOBAL const float *elevation,
                           GLOBAL float *et0, int n, int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n * m) return;

    weather_day w = weather[i];
    float pressure = 101.3f * pow((293.0f - 0.0065f * elevation[i % n]) / 293.0f, 5.26f);
    float psychro = 0.000665f * pressure;
    float t = 0.5f * (w.t_min + w.t_max);
    float es = 0.5f * (saturation_pressure(w.t_min) + saturation_pressure(w.t_max));
    float deficit = es * (1.0f - w.humidity);
    float slope = 4098.0f * saturation_pressure(t) / pow(t + 237.3f, 2.0f);
    float top = 0.408f * slope * w.radiation + psychro * 900.0f / (t + 273.0f) * w.wind * deficit;
    et0[i] = fmax(top / (slope + psychro * (1.0f + 0.34f * w.wind)), 0.0f);
}
