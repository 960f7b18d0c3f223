"""Compiles shaders through shadercd, with one multiplexed worker. Copy this file into a project."""

def _installed_shadercd(context):
    program = context.which("shaderc-cli")
    if not program:
        fail("shaderc-cli is not on PATH")
    context.symlink(program, "shaderc-cli")
    context.file("BUILD.bazel", 'exports_files(["shaderc-cli"])')

installed_shadercd = repository_rule(_installed_shadercd, environ = ["PATH"], local = True)

_EXTENSIONS = {"spirv": "spv", "msl": "metal"}

def _compile(context, source):
    format = context.attr.format
    place = source.short_path.removeprefix(context.label.package + "/").replace("../", "__/")
    output = context.actions.declare_file(
        "%s/%s.%s" % (context.label.name, place, _EXTENSIONS.get(format, format)),
    )

    request = context.actions.args()
    request.add_all(["compile", source, "-o", output, "--target", format])
    request.add_all(context.attr.defines, format_each = "-D%s")
    request.add_all(context.attr.includes, format_each = "-I%s")
    request.add_all(context.attr.options)
    request.use_param_file("@%s", use_always = True)
    request.set_param_file_format("multiline")

    context.actions.run(
        executable = context.executable._cli,
        arguments = ["bazel", request],
        inputs = [source] + context.files.hdrs,
        outputs = [output],
        mnemonic = "Shader",
        progress_message = "Compiling shader %{input}",
        use_default_shell_env = True,
        execution_requirements = {
            "requires-worker-protocol": "json",
            "supports-multiplex-workers": "1",
            "supports-worker-cancellation": "1",
        },
    )
    return output

def _shaders(context):
    return [DefaultInfo(files = depset([_compile(context, each) for each in context.files.srcs]))]

shaders = rule(
    _shaders,
    attrs = {
        "srcs": attr.label_list(allow_files = True, mandatory = True),
        "hdrs": attr.label_list(allow_files = True, doc = "Every file that a source may include."),
        "defines": attr.string_list(),
        "includes": attr.string_list(doc = "Directories, from the root of the workspace."),
        "options": attr.string_list(doc = "More options of shaderc-cli compile."),
        "format": attr.string(default = "spirv"),
        "_cli": attr.label(
            default = "@shadercd//:shaderc-cli",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)
