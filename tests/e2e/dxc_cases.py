"""Sources and command lines on which the dxc drop-in must do what the real program does."""

PIXEL = "float4 main() : SV_Target { return 1; }\n"
FILES = {
    "plain.hlsl": PIXEL,
    "a.hlsl": """#include "near.hlsli"
#include <far.hlsli>
#ifndef SCALE
#define SCALE 2
#endif
Texture2D image; SamplerState filter; float4 tint;
[RootSignature("CBV(b0), DescriptorTable(SRV(t0)), StaticSampler(s0)")]
float4 main(float2 at : AT) : SV_Target { return image.Sample(filter, at) * tint * SCALE + far(); }
float4 other() : SV_Position { return NEAR; }
""",
    "near.hlsli": "#define NEAR 3 // a comment\n#include \"empty.hlsli\"\n",
    "empty.hlsli": "",
    "inc/far.hlsli": "float far() { return 4; }\n",
    "sub.dir/no_extension": PIXEL,
    "café noir/é.hlsl": '#include "ü.hlsli"\n// é€😀\n' + PIXEL,
    "café noir/ü.hlsli": "static const int unused = 1;\n",
    "windows.hlsl": '\ufeff#include "windows.hlsli"\r\n\t' + PIXEL.replace("\n", "\r\n"),
    "windows.hlsli": "\ufeff// marked\r\n",
    "latin1.hlsl": ("// café\n" + PIXEL).encode("latin-1"),
    "empty.hlsl": "",
    "warns.hlsl": "float main(float4 v : A) : SV_Target { return v; } // é€😀\n",
    "broken.hlsl": '#include "near.hlsli"\nfloat4 main() : SV_Target { return nothing; }\n',
    "lost.hlsl": '#include "nowhere.hlsli"\n' + PIXEL,
    "endless.hlsl": '#include "endless.hlsl"\n' + PIXEL,
    "invalid.hlsl": "Texture2D t; SamplerState s;\n"
                    "float4 main() : SV_Position { return t.Sample(s, 0); }\n",
    "expects.hlsl": "void f() { nothing; } // expected-error {{undeclared identifier}}\n",
    "moved.hlsl": '#line 7 "near.hlsli"\n' + PIXEL,
    "signature.hlsl": '#define WIDE "CBV(b0), DescriptorTable(SRV(t0, numDescriptors=2)), '
                      'StaticSampler(s0)"\n#define NARROW "CBV(b5)"\n' + PIXEL,
    "callee.hlsl": "float seed; static float start = seed; export float get() { return start; }\n",
    "caller.hlsl": 'float get();\n[shader("pixel")] float main() : SV_Target { return get(); }\n',
    "private.bin": "ours",
    "pdbs/keep": "",
}

A = "-T ps_6_0 -I inc a.hlsl"
PLAIN = "-T ps_6_0 plain.hlsl"

# What stands before a "&&" is prepared with the real program.
EMBEDDED = f"{A} -Zi -Qembed_debug -setprivate private.bin -Fo in.dxil &&"
WIDE = "-T rootsig_1_1 -E WIDE signature.hlsl -Fo wide.rs &&"
NARROW = "-T rootsig_1_1 -E NARROW signature.hlsl -Fo narrow.rs &&"
LIBRARIES = "-T lib_6_3 callee.hlsl -Fo one.lib && -T lib_6_3 caller.hlsl -Fo two.lib &&"

COMMANDS = [
    # Outputs
    A,
    f"{A} -Fo o -Fc c -Fh h -Fe e -Fre re -Frs rs -Fsh sh",
    f"{A} -Fh h -Vn bytes",
    f"{A} -Fh h -E other -T vs_6_6 -Od",
    f"{A} -Fc c -Cc -Ni -No -Lx -nologo",
    f"{A} -Fo o -Qstrip_reflect -Qstrip_rootsignature -Qstrip_debug -Qstrip_priv",
    f"{A} -Fo o -extractrootsignature",
    f"{A} -Fo o -setprivate private.bin -getprivate back.bin",
    "windows.hlsl -P -encoding wide",
    "-T ps_6_0 windows.hlsl -Fo o -Fc c -Fh h -encoding wide",
    f"{A} -Fo o -H",
    f"{A} -Fo o /Vi -v",
    f"{A} -Fo missing/o",
    f"{PLAIN} -Frs rs -Fo o",
    f"{PLAIN} -getprivate p",
    f"{PLAIN} -Fo o -extractrootsignature",
    f"{PLAIN} -Fo -",
    # Spelling
    "/T ps_6_0 /Iinc /DSCALE=5 /Emain /Foo a.hlsl",
    "-Tps_6_0 '-I inc' '-D SCALE=6' '-HV 2018' '' -Fo o warns.hlsl a.hlsl",
    f"{A} -D SCALE -D 'F(x)=x' -D '' -Fo o",
    f"{A} -DSCALE=1 -DSCALE=2 -Fo o",
    f"{A} -DNEAR=1 -Fo o",
    f"{A} -Qunused-arguments -nonsense -Fo o",
    # Profiles
    "-T ps_5_0 plain.hlsl -Zi -Qembed_debug -Fo o",
    "-T ps_5_1 plain.hlsl -Fe e -Fo o",
    "-T hs_4_0 plain.hlsl",
    "-T ps_9_9 plain.hlsl",
    "-T lib_6_3 callee.hlsl -Fh h",
    "-T lib_6_x callee.hlsl -exports get -Fo o",
    "-T rootsig_1_0 -E WIDE signature.hlsl -Fo o -Fh h",
    "-T rootsig_1_1 -E WIDE signature.hlsl",
    "-T ps_6_0 signature.hlsl -rootsig-define NARROW -Fo o",
    # Debug info
    f"{A} -Zi",
    f"{A} /Zi /DSCALE=3 -Qembed_debug -Fo o -Fe e -Fre re /Vi --all-warnings",
    f"{A} -Zi -Fd a.pdb -Fo o",
    f"{A} -Zi -Zss -Fd pdbs/ -Fo o -D SCALE",
    f"{A} -Zs -Fd pdbs/",
    f"{A} -Zi -Qpdb_in_private -Fo o",
    f"{A} -Fd a.pdb -Fo o",
    # SPIR-V
    f"{A} -spirv",
    f"{A} -spirv -Cc",
    f"{A} -spirv -Fo o -Fh h -Fc c -Fsh sh -fspv-target-env=vulkan1.3",
    f"{A} -spirv -Fo o -fvk-t-shift 10 0 -fvk-s-shift 20 all -Oconfig=-O,--compact-ids",
    f"{A} -spirv -Zi -Fo o -vkbr t0 0 1 2 -vkbr s0 0 3 4",
    f"{A} -Fo o -spirv -fspv-debug=vulkan-with-source",
    "-T ps_6_0 moved.hlsl -Fo o -spirv -fspv-debug=vulkan-with-source",
    f"{A} -spirv -Fre re",
    # Text instead of code
    "-P -I inc a.hlsl -D SCALE=9",
    "-P sub.dir/no_extension",
    "-P empty.hlsl",
    f"{A} -P -Fi text -Fo ignored -spirv",
    "-Po text plain.hlsl",
    "plain.hlsl -Po text",
    "-Po plain.hlsl",
    "-Po plain.hlsl -Fi text",
    f"{A} -M",
    f"{A} -MD -Fo target",
    f"{A} -MF deps",
    "-T ps_6_0 lost.hlsl -M",
    f"{PLAIN} -Odump",
    f"{PLAIN} -fcgl",
    f"{PLAIN} -ast-dump",
    "-T lib_6_3 expects.hlsl -verify",
    "-T lib_6_3 broken.hlsl -verify",
    # Files as users save them
    "-T ps_6_0 'café noir/é.hlsl' -Zi -Qembed_debug -Fo 'café noir/o'",
    "-T ps_6_0 'café noir/é.hlsl' -spirv -Zi -Fo o",
    "-T ps_6_0 windows.hlsl -Zi -Qembed_debug -Fo o",
    "-T ps_6_0 windows.hlsl -spirv -Zi -Fo o",
    "-T ps_6_0 latin1.hlsl -Fo o",
    # Diagnostics
    "-T ps_6_0 warns.hlsl -Fo o",
    "-T ps_6_0 warns.hlsl -Fo o -Fe e -encoding utf32",
    "-T ps_6_0 warns.hlsl -Fo o -no-warnings",
    "-T ps_6_0 warns.hlsl -Fo o -WX -fdiagnostics-format=msvc",
    "-T ps_6_0 warns.hlsl -Fo o -Wno-conversion -no-legacy-cbuf-layout",
    "-T ps_6_0 broken.hlsl -Fo o",
    "-T ps_6_0 broken.hlsl -Fo o -Fe e",
    "-T vs_6_0 invalid.hlsl -Fo o",
    "-T ps_6_0 lost.hlsl",
    "-T ps_6_0 endless.hlsl",
    "-T ps_6_0 empty.hlsl",
    "-T ps_6_0 nowhere.hlsl",
    "-T ps_6_0 inc",
    # Usage
    "",
    "plain.hlsl",
    "-T ps_6_0",
    "plain.hlsl -T",
    f"{PLAIN} -fvk-b-shift 1",
    f"{PLAIN} -nonsense",
    f"{PLAIN} -o out",
    "-nonsense",
    f"{PLAIN} -Vn name",
    f"{PLAIN} -Zpr -Zpc",
    f"{PLAIN} -HV 1999",
    f"{PLAIN} -metal",
    "--version",
    # Finished containers
    f"{EMBEDDED} -dumpbin in.dxil",
    f"{EMBEDDED} -dumpbin in.dxil -Fo o -Fh h -Qstrip_debug -Qstrip_priv -Qstrip_rootsignature",
    f"{EMBEDDED} -dumpbin in.dxil -Fo o -extractrootsignature -getprivate p",
    f"{EMBEDDED} -dumpbin in.dxil -Zs -Fd d",
    f"{EMBEDDED} {WIDE} -dumpbin in.dxil -Fo o -setrootsignature wide.rs -setprivate a.hlsl",
    f"{EMBEDDED} {WIDE} -dumpbin in.dxil -verifyrootsignature wide.rs",
    f"{EMBEDDED} {NARROW} -dumpbin in.dxil -verifyrootsignature narrow.rs",
    f"{WIDE} {A} -setrootsignature wide.rs -Fo o",
    f"{PLAIN} -Fo in.dxil && -dumpbin in.dxil -Fo o -Qstrip_priv",
    f"{PLAIN} -spirv -Fo in.spv && -dumpbin -spirv in.spv",
    f"{EMBEDDED} -dumpbin in.dxil -T ps_6_0",
    f"{EMBEDDED} -dumpbin in.dxil -H",
    f"{A} -Zi -Qembed_debug -Fo in.dxil && -recompile in.dxil -Fo o",
    f"{A} -Zs -DSCALE=8 -Fd in.pdb && -recompile in.pdb -Zi -Fd again.pdb -Fo o",
    f"{LIBRARIES} -link 'one.lib;two.lib' -T ps_6_3 -Fo o -Fc c",
    f"{LIBRARIES} -link 'one.lib;two.lib' -T lib_6_3 -Fo o",
    f"{LIBRARIES} -link two.lib -T ps_6_3 -Fo o",
]
