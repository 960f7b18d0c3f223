outputs := build/sky.vert.spv build/sky.frag.spv

all: $(outputs)

build/%.spv: shaders/% Makefile | build
	shaderc-cli compile $< -o $@ --depfile $@.d -DBANDS=8 -O

build:
	mkdir $@

# A header that has been deleted causes a rebuild, not an error.
%.glsl: ;

-include $(outputs:=.d)
