#version 450
#include "light.glsl"
layout(location = 0) out vec4 colour;
void main()
{
    colour = vec4(AMBIENT);
#if SHADOWS
    colour.rgb /= float(QUALITY + 1);
#endif
}
