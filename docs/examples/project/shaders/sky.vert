#version 450

layout(location = 0) in vec2 corner;
layout(location = 0) out float height;

void main()
{
    height = 0.5 - 0.5 * corner.y;
    gl_Position = vec4(corner, 1.0, 1.0);
}
