cmake_minimum_required(VERSION 4.4)
project(sky NONE)

find_package(shadercd 0.1 REQUIRED)
shadercd_add_shaders(sky_shaders SOURCES shaders/sky.vert shaders/sky.frag DEFINES BANDS=8 OPTIONS -O)
