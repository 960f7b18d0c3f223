#version 450
#include "palette.glsl"

layout(location = 0) in float height;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(mix(horizon, zenith, floor(height * BANDS) / BANDS), 1.0);
}
