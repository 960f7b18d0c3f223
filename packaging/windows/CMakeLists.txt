# The third-party libraries for Windows; libraries.sh runs this. Compiling their sources directly,
# several to a unit, takes a fraction of the time of their own builds.
cmake_minimum_required(VERSION 4.4)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(windows-libraries C CXX)

set(prefix ${CMAKE_INSTALL_PREFIX})
set(sources ${prefix}/sources)
set(generated ${CMAKE_BINARY_DIR}/generated)
# Meson would turn a plain -lstdc++ into the DLL.
set(cxx_runtime -Wl,-lstdc++)

# The standards that these versions were written for.
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${prefix}/lib)
add_compile_options(-w -ffunction-sections -ffile-prefix-map=${prefix}/=)
include_directories(${prefix}/include)

# Starts on a source package: sets `source`, `debian_version` and `version`, and copies its licence.
macro(package name)
  set(source ${sources}/${name})
  file(STRINGS ${source}/debian/changelog heading LIMIT_COUNT 1)
  string(REGEX MATCH "\\((([^-]+)-.+)\\)" heading "${heading}")
  set(debian_version ${CMAKE_MATCH_1})
  set(version ${CMAKE_MATCH_2})
  configure_file(${source}/debian/copyright ${prefix}/licenses/${name}.txt COPYONLY)
endmacro()

function(library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "GLOB;INCLUDE;DEFINE")
  list(TRANSFORM arg_GLOB PREPEND ${source}/ REGEX "^[^/]")
  list(TRANSFORM arg_INCLUDE PREPEND ${source}/ REGEX "^[^/]")
  file(GLOB files ${arg_GLOB})
  if(arg_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "(${arg_EXCLUDE})\\.[a-z]+$")
  endif()
  add_library(${name} STATIC ${files})
  target_include_directories(${name} BEFORE PRIVATE ${arg_INCLUDE})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINE})
endfunction()

# Compiles a library as one unit, but for the files that each pattern names, whose private names
# clash with others: those make a unit of their own.
function(units target)
  get_target_property(files ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(TRANSFORM files PREPEND ${folder}/ REGEX "^[^/]")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set(unit 0)
  foreach(pattern IN ITEMS ".*" ${ARGN})
    math(EXPR unit "${unit} + 1")
    set(group ${files})
    list(FILTER group INCLUDE REGEX "/(${pattern})\\.(cc|cpp)$")
    set_source_files_properties(${group} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

function(headers folder)
  list(TRANSFORM ARGN PREPEND ${source}/ OUTPUT_VARIABLE paths)
  file(COPY ${paths} DESTINATION ${prefix}/include/${folder} FILES_MATCHING REGEX "\\.h(pp)?$")
endfunction()

function(pkg_config name version libs cflags)
  file(CONFIGURE OUTPUT ${prefix}/lib/pkgconfig/${name}.pc @ONLY CONTENT [[
prefix=@prefix@
includedir=${prefix}/include

Name: @name@
Description: @name@ for Windows
Version: @version@
Libs: -L${prefix}/lib @libs@
Cflags: -I${includedir} @cflags@
]])
endfunction()

# Headers that are the same on every system.
file(COPY /usr/include/spirv /usr/include/xxhash.h DESTINATION ${prefix}/include)
configure_file(/usr/share/doc/spirv-headers/copyright ${prefix}/licenses/spirv-headers.txt COPYONLY)
configure_file(/usr/share/doc/libxxhash-dev/copyright ${prefix}/licenses/xxhash.txt COPYONLY)

# The runtime, which is linked into every program.
configure_file(/usr/share/doc/mingw-w64-common/copyright ${prefix}/licenses/mingw-w64.txt COPYONLY)
configure_file(/usr/share/doc/gcc-mingw-w64-base/copyright ${prefix}/licenses/gcc.txt COPYONLY)

package(libuv1)
library(uv GLOB src/*.c src/win/*.c INCLUDE src DEFINE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0602)
headers(. include/)
pkg_config(libuv ${version} "-luv -lpsapi -liphlpapi -luserenv -lws2_32" "")

package(cjson)
library(cjson GLOB cJSON.c DEFINE CJSON_HIDE_SYMBOLS)
headers(cjson cJSON.h)
pkg_config(libcjson ${version} -lcjson -DCJSON_HIDE_SYMBOLS)

package(libyaml)
string(REGEX MATCH "(.+)\\.(.+)\\.(.+)" version ${version})
library(yaml GLOB src/*.c DEFINE YAML_DECLARE_STATIC YAML_VERSION_STRING="${version}"
  YAML_VERSION_MAJOR=${CMAKE_MATCH_1} YAML_VERSION_MINOR=${CMAKE_MATCH_2}
  YAML_VERSION_PATCH=${CMAKE_MATCH_3})
headers(. include/)
pkg_config(yaml-0.1 ${version} -lyaml -DYAML_DECLARE_STATIC)

package(libsodium)
file(GLOB_RECURSE files ${source}/src/libsodium/*.c)
# The vector code is chosen at run time.
library(sodium GLOB ${files} INCLUDE src/libsodium/include/sodium ${prefix}/include/sodium
  DEFINE CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN HAVE_TI_MODE)
set(vectors ${files})
list(FILTER vectors INCLUDE REGEX "/(blake2b-[^/]+|runtime)\\.c$")
set_property(SOURCE ${vectors} PROPERTY COMPILE_DEFINITIONS HAVE_CPUID HAVE_AVX_ASM HAVE_EMMINTRIN_H
  HAVE_PMMINTRIN_H HAVE_TMMINTRIN_H HAVE_SMMINTRIN_H HAVE_AVXINTRIN_H HAVE_AVX2INTRIN_H)
foreach(set IN ITEMS ssse3 sse4.1 avx2)
  string(REPLACE . "" suffix ${set})
  set_property(SOURCE ${source}/src/libsodium/crypto_generichash/blake2b/ref/blake2b-compress-${suffix}.c
    PROPERTY COMPILE_OPTIONS -m${set})
endforeach()
headers(. src/libsodium/include/)
headers(sodium builds/msvc/version.h)
pkg_config(libsodium ${version} -lsodium -DSODIUM_STATIC)

package(sqlite3)
if(NOT EXISTS ${source}/sqlite3.c)
  execute_process(COMMAND make -f Makefile.linux-gcc TOP=. "BCC=cc -std=gnu17" sqlite3.c
    WORKING_DIRECTORY ${source} COMMAND_ERROR_IS_FATAL ANY)
endif()
library(sqlite3 GLOB sqlite3.c DEFINE SQLITE_OMIT_LOAD_EXTENSION)
headers(. sqlite3.h)
pkg_config(sqlite3 ${version} -lsqlite3 "")

package(cmocka)
library(cmocka GLOB src/cmocka.c
  DEFINE HAVE_INTTYPES_H HAVE_IO_H HAVE_MALLOC_H HAVE_SIGNAL_H HAVE_STRINGS_H)
headers(. include/)
pkg_config(cmocka ${version} -lcmocka "")

package(vkd3d)
file(CONFIGURE OUTPUT ${generated}/vkd3d/config.h CONTENT "#define PACKAGE_VERSION \"${version}\"\n")
file(CONFIGURE OUTPUT ${generated}/vkd3d/vkd3d_version.h
  CONTENT "#define VKD3D_VCS_ID \" (Debian ${debian_version})\"\n")
# The ids in its output follow the order in which arguments are evaluated, so GCC compiles it, as on
# Debian. Its assertions stay in, as there.
set(features BUILTIN_CLZ BUILTIN_POPCOUNT SYNC_ADD_AND_FETCH SYNC_SUB_AND_FETCH
  SPIRV_UNIFIED1_SPIRV_H SPIRV_UNIFIED1_GLSL_STD_450_H)
list(TRANSFORM features PREPEND -DHAVE_)
add_library(vkd3d-shader STATIC)
set_target_properties(vkd3d-shader PROPERTIES LINKER_LANGUAGE C)
file(GLOB files RELATIVE ${source} ${source}/libs/vkd3d-shader/*.c ${source}/libs/vkd3d-common/*.c)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  set(object ${generated}/vkd3d/${name}.obj)
  add_custom_command(OUTPUT ${object} DEPENDS ${source}/${file} WORKING_DIRECTORY ${source} VERBATIM
    COMMAND x86_64-w64-mingw32-gcc-posix -O1 -w ${features} -Iinclude -Iinclude/private
      -I${generated}/vkd3d -I${prefix}/include -c ${file} -o ${object})
  target_sources(vkd3d-shader PRIVATE ${object})
endforeach()
headers(vkd3d include/vkd3d_shader.h include/vkd3d_types.h)
pkg_config(libvkd3d-shader ${version} -lvkd3d-shader "-I\${includedir}/vkd3d")

package(spirv-cross)
library(spirv-cross GLOB spirv_*.cpp EXCLUDE "_cpp|_reflect|_util"
  DEFINE SPIRV_CROSS_C_API_GLSL SPIRV_CROSS_C_API_HLSL SPIRV_CROSS_C_API_MSL)
target_compile_options(spirv-cross PRIVATE -UNDEBUG) # as on Debian
set_target_properties(spirv-cross PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
headers(spirv_cross spirv_cross_c.h spirv.h)
file(STRINGS ${source}/spirv_cross_c.h version REGEX "^#define SPVC_C_API_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
pkg_config(spirv-cross-c-shared ${version} "-lspirv-cross ${cxx_runtime}" "-I\${includedir}/spirv_cross")

# Its own build, for the tables that it generates.
package(spirv-tools)
set(SPIRV-Headers_SOURCE_DIR ${prefix})
set(SPIRV_SKIP_EXECUTABLES ON)
set(SKIP_SPIRV_TOOLS_INSTALL ON)
set(SPIRV_WERROR OFF)
add_subdirectory(${source} spirv-tools EXCLUDE_FROM_ALL)
set_target_properties(SPIRV-Tools-static SPIRV-Tools-opt PROPERTIES EXCLUDE_FROM_ALL OFF)
units(SPIRV-Tools-static "operand|print|spirv_reducer_options")
units(SPIRV-Tools-opt
  "basic_block|copy_prop_arrays|eliminate_dead_io_.*|folding_rules|instrument_pass"
  "interp_fixup_pass|ir_context|local_single_block_.*|pass|remove_unused_.*|vector_dce"
  "local_single_store_.*|loop_unswitch_pass|replace_desc_.*|scalar_replacement_pass|set_spec_.*"
  "mem_pass|reduce_load_size|spread_volatile_semantics|ssa_rewrite_pass"
  instruction)
headers(. include/)
set(spirv_tools "-lSPIRV-Tools-opt -lSPIRV-Tools ${cxx_runtime}")
pkg_config(SPIRV-Tools ${version}.1 ${spirv_tools} "")

package(glslang)
file(MAKE_DIRECTORY ${prefix}/include/glslang)
execute_process(COMMAND python3 ${source}/build_info.py ${source} -i ${source}/build_info.h.tmpl
  -o ${prefix}/include/glslang/build_info.h COMMAND_ERROR_IS_FATAL ANY)
library(glslang
  GLOB glslang/GenericCodeGen/*.cpp glslang/HLSL/*.cpp glslang/MachineIndependent/*.cpp
    glslang/MachineIndependent/preprocessor/*.cpp glslang/OSDependent/Windows/ossource.cpp
    OGLCompilersDLL/*.cpp SPIRV/*.cpp
  EXCLUDE "SPVRemapper|SpvTools|disassemble|/doc" # unused, and doc.cpp fills a 7 MB table at start
  INCLUDE . DEFINE ENABLE_HLSL ENABLE_OPT=0 GLSLANG_OSINCLUDE_WIN32)
target_compile_options(glslang PRIVATE -fno-exceptions -fno-rtti)
units(glslang Scan glslang_tab ossource)

package(shaderc)
library(shaderc GLOB libshaderc/src/shaderc.cc libshaderc_util/src/*.cc EXCLUDE _test
  INCLUDE libshaderc_util/include ${sources}/glslang DEFINE ENABLE_HLSL)
target_compile_options(shaderc PRIVATE -fno-exceptions -fno-rtti)
set_target_properties(shaderc PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
headers(. libshaderc/include/)
# Debian's own file adds the .1, and we report this version.
pkg_config(shaderc ${version}.1 "-lshaderc -lglslang ${spirv_tools}" "")
