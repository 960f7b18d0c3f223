# shadercd_add_shaders(<name> SOURCES <file>...
#                      [FORMAT spirv|dxil|msl|hlsl|glsl|essl]
#                      [DEFINES <NAME[=VALUE]>...] [INCLUDE_DIRECTORIES <dir>...]
#                      [OPTIONS <option of shaderc-cli compile>...]
#                      [OUTPUT_DIRECTORY <dir>] [OUTPUTS_VARIABLE <variable>])
#
# Adds a target, built by default, that compiles each source again when it or anything that it
# includes has changed.

# Puts -D or -I before each value. A generator expression may give none, or several.
function(_shadercd_append_flags variable flag)
  set(value "")
  foreach(piece IN LISTS ARGN)
    # A list is split even inside an expression, so its pieces are put together again.
    string(APPEND value "${piece}")
    string(REGEX MATCHALL "\\$<" opened "${value}")
    string(REGEX MATCHALL ">" closed "${value}")
    list(LENGTH opened opened)
    list(LENGTH closed closed)
    if(opened GREATER closed)
      string(APPEND value "$<SEMICOLON>")
      continue()
    elseif(value MATCHES "^\\$<")
      list(APPEND ${variable} "$<$<BOOL:${value}>:${flag}$<JOIN:${value},$<SEMICOLON>${flag}>>")
    else()
      if(flag STREQUAL "-I")
        cmake_path(ABSOLUTE_PATH value NORMALIZE)
      endif()
      list(APPEND ${variable} "${flag}${value}")
    endif()
    set(value "")
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

function(shadercd_add_shaders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FORMAT;OUTPUT_DIRECTORY;OUTPUTS_VARIABLE"
    "SOURCES;DEFINES;INCLUDE_DIRECTORIES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shadercd_add_shaders: unexpected '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "shadercd_add_shaders: '${name}' has no SOURCES")
  endif()
  if(NOT DEFINED arg_FORMAT)
    set(arg_FORMAT spirv)
  endif()
  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  elseif(NOT arg_OUTPUT_DIRECTORY MATCHES "^\\$<")
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  string(REGEX REPLACE "^spirv$" "spv" extension "${arg_FORMAT}")
  string(REGEX REPLACE "^msl$" "metal" extension "${extension}")

  set(flags --target ${arg_FORMAT} ${arg_OPTIONS})
  _shadercd_append_flags(flags -D ${arg_DEFINES})
  _shadercd_append_flags(flags -I ${arg_INCLUDE_DIRECTORIES})

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    # An output keeps its source's place in the tree, so that equal names cannot collide.
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE place)
    string(REPLACE "../" "__/" place "${place}")
    set(output "${arg_OUTPUT_DIRECTORY}/${place}.${extension}")

    # Ninja makes an output's directory by itself.
    set(make_directory "")
    if(NOT CMAKE_GENERATOR MATCHES "Ninja")
      cmake_path(GET output PARENT_PATH directory)
      set(make_directory COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}")
    endif()
    add_custom_command(
      OUTPUT "${output}"
      ${make_directory}
      COMMAND shadercd::cli compile "${source}" -o "${output}" --depfile "${output}.d" ${flags}
      DEPENDS "${source}" "$<TARGET_FILE:shadercd::cli>"
      DEPFILE "${output}.d"
      COMMENT "Compiling shader ${place}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()

  add_custom_target(${name} ALL DEPENDS ${outputs})
  if(DEFINED arg_OUTPUTS_VARIABLE)
    set(${arg_OUTPUTS_VARIABLE} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()
