"""The programs that we stand in for: how each is run, and how we are asked for the same."""

from dataclasses import dataclass, field


class Unsupported(Exception):
    """A contender cannot run these jobs; the message says why."""


@dataclass(frozen=True)
class Job:
    number: int  # its line in the whole list, which also names its output
    flags: tuple[str, ...]
    source: str

    @property
    def output(self) -> str:
        return f"bench-out/{self.number}.bin"


@dataclass
class Request:
    """A job in the terms of the library, the protocol, `compile` and manifests."""
    format: str
    target: str
    defines: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)


GLSLC_SWITCHES = {"-O": ("optimize", "performance"), "-Os": ("optimize", "size"),
                  "-g": ("debug", "true")}
GLSLC_VALUES = {"-fshader-stage": "stage", "--target-env": "target-env",
                "--target-spv": "target-spv"}
DXC_VALUES = {"-T": "profile", "-E": "entry"}


@dataclass(frozen=True)
class Tool:
    program: str
    flags: tuple[str, ...] = ()
    output_flag: str = "-o"
    converts_to: tuple[str, ...] = ()  # `convert`'s arguments; empty for a compiler
    pool: str = ""
    debug_flags: tuple[str, ...] = ()

    def arguments(self, job: Job) -> list[str]:
        return [*self.flags, *job.flags, job.source, self.output_flag, job.output]

    def our_command(self, job: Job) -> list[str]:
        if self.converts_to:
            return ["convert", job.source, "--to", *self.converts_to, "-o", job.output]
        return [self.program, *self.arguments(job)]

    def request(self, job: Job) -> Request:
        request = Request("glsl" if self is GLSLC else "hlsl", "dxil" if self is DXC else "spirv")
        flags = iter(job.flags)
        for flag in flags:
            name, _, value = flag.partition("=")
            if flag.startswith("-D"):
                request.defines.append(flag[2:] or next(flags))
            elif flag.startswith("-I"):
                request.include_dirs.append(flag[2:] or next(flags))
            elif self is DXC and flag == "-spirv":
                request.target = "spirv"
            elif self is DXC and flag in DXC_VALUES:
                request.options.append((DXC_VALUES[flag], next(flags)))
            elif self is DXC:
                request.options.append(("dxc-argument", flag))
            elif flag in GLSLC_SWITCHES:
                request.options.append(GLSLC_SWITCHES[flag])
            elif name in GLSLC_VALUES:
                request.options.append((GLSLC_VALUES[name], value))
            else:
                raise Unsupported(f"the benchmark cannot make a request of {flag}")
        return request


def dxc_library_arguments(job: Job) -> list[str]:
    """The words that the dxc program hands its library, which records them in debug information:
    the entry and the profile first, values apart from their flags, and the defines twice."""
    first = {"-E": "main", "-T": ""}
    rest, defines = [], []
    flags = iter(job.flags)
    for flag in flags:
        name = flag[:2]
        words = [name, flag[2:] or next(flags)] if name in ("-D", "-E", "-I", "-T") else [flag]
        if name in first:
            first[name] = words[1]
        else:
            rest += words
        if name == "-D":
            defines += words
    return [job.source, "-E", first["-E"], "-T", first["-T"], *rest, "-Fo", job.output, *defines]


GLSLC = Tool("glslc", pool="pool-shaderc", debug_flags=("-g",))
DXC = Tool("dxc", output_flag="-Fo", pool="pool-dxc", debug_flags=("-Zi", "-Qembed_debug"))
VKD3D = Tool("vkd3d-compiler", converts_to=("spirv",))
# Like the real program, this does not validate what vkd3d-shader wrote.
VKD3D_UNCHECKED = Tool("vkd3d-compiler", converts_to=("spirv", "--skip-validation"))
SPIRV_AS = Tool("spirv-as", converts_to=("spirv",))
SPIRV_DIS = Tool("spirv-dis", converts_to=("spirv-asm",))

# These read what glslc made of a list.
SPIRV_READERS = {
    "spirv-opt": Tool("spirv-opt", ("-O",), converts_to=("spirv", "-O")),
    "spirv-dis": SPIRV_DIS,
    "spirv-cross-msl": Tool("spirv-cross", ("--msl",), "--output", ("msl",)),
    "spirv-cross-hlsl": Tool("spirv-cross", ("--hlsl", "--shader-model", "50"), "--output",
                             ("hlsl",)),
    "spirv-cross-glsl": Tool("spirv-cross", (), "--output", ("glsl",)),
}
