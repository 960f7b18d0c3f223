"""A stand-in corpus, written afresh from a fixed seed: many small shaders, heavy ones of which no
two are alike, and a matrix of defines of which each shader uses only some. Real shaders are better
evidence; these let the benchmark run anywhere."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path

SWITCHES = ["HDR", "SHARPEN", "JITTER", "FLIP_DEPTH", "HALF_RATE", "DITHER"]

# In the subset that GLSL and HLSL share, given the macros in HLSL's prelude.
STATEMENTS = [
    "v = mix(v, v.yzwx * {a}, fract(v.x * {b}));",
    "v += sin(v.wzyx * {a}) * {b};",
    "if (v.y > {a}) {{ v = normalize(v + {b}); }} else {{ v.xz *= {b}; }}",
    "for (int i = 0; i < 3; i++) {{ v = abs(v) / (dot(v, v) + {a}) - {b}; }}",
    "v.xyz = cross(v.xyz, v.wyx + {a}) + clamp(v.w, -{b}, {b});",
]


@dataclass(frozen=True)
class Language:
    compiler: str
    prelude: str
    fragment: str
    compute: str
    fragment_extension: str
    compute_extension: str
    fragment_flags: str
    compute_flags: str


GLSL = Language(
    "glslc", "#version 450\n",
    "layout(location = 0) in vec4 tint;\nlayout(location = 0) out vec4 color;\n"
    "void main() { color = shade(tint); }\n",
    "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer Data { vec4 data[]; };\n"
    "void main() { uint i = gl_GlobalInvocationID.x; data[i] = shade(data[i]); }\n",
    "frag", "comp", "", "--target-env=vulkan1.2 -O")
HLSL = Language(
    "dxc", "#define vec4 float4\n#define mix lerp\n#define fract frac\n",
    "float4 main(float4 tint : COLOR) : SV_Target { return shade(tint); }\n",
    "RWStructuredBuffer<float4> data : register(u0);\n[numthreads(64, 1, 1)]\n"
    "void main(uint i : SV_DispatchThreadID) { data[i] = shade(data[i]); }\n",
    "hlsl", "hlsl", "-spirv -T ps_6_0 -E main", "-T cs_6_2 -E main")


def function(name: str, lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"vec4 {name}(vec4 v)\n{{\n{body}\nreturn v;\n}}\n"


def arithmetic(rng: random.Random, count: int) -> list[str]:
    return [rng.choice(STATEMENTS).format(a=f"{rng.uniform(0.1, 4):.4f}",
                                          b=f"{rng.uniform(0.1, 1):.4f}") for _ in range(count)]


def steps(rng: random.Random, count: int) -> str:
    return "".join(function(f"step{i}", arithmetic(rng, 6)) for i in range(count))


def write(folder: Path, language: Language) -> None:
    """Adds the language's three lists, and their shaders, to the folder."""
    rng = random.Random(1)
    lists: dict[str, list[str]] = {"small": [], "heavy": [], "permutations": []}
    (folder / language.compiler).mkdir(parents=True)

    def source(name: str, text: str) -> str:
        path = f"{language.compiler}/{name}"
        (folder / path).write_text(text)
        return path

    for i in range(200):
        text = language.prelude + function("shade", arithmetic(rng, rng.randint(1, 8)))
        path = source(f"small{i}.{language.fragment_extension}", text + language.fragment)
        lists["small"].append(f"{language.fragment_flags} {path}")

    for i in range(48):
        calls = [f"v = step{rng.randrange(20)}(v);" for _ in range(rng.randint(20, 50))]
        text = language.prelude + steps(rng, 20) + function("shade", calls)
        path = source(f"heavy{i}.{language.compute_extension}", text + language.compute)
        lists["heavy"].append(f"{language.compute_flags} {path}")

    source("steps.h", steps(rng, 40))
    for i, used in enumerate([1, 2, 2, 3, 4, 5]):
        calls = [f"v = step{rng.randrange(40)}(v);" for _ in range(12)]
        for switch in rng.sample(SWITCHES, used):
            calls += [f"#if {switch}", *arithmetic(rng, 4), "#endif"]
        text = language.prelude + '#include "steps.h"\n' + function("shade", calls)
        path = source(f"pass{i}.{language.compute_extension}", text + language.compute)
        for values in itertools.product("01", repeat=len(SWITCHES)):
            defines = " ".join(f"-D{name}={value}" for name, value in zip(SWITCHES, values))
            lists["permutations"].append(f"{language.compute_flags} {defines} {path}")

    for name, lines in lists.items():
        (folder / f"jobs-{language.compiler}-{name}.txt").write_text(
            "".join(line.strip() + "\n" for line in lines))
