"""Small shaders of every stage, written for dxbc_assembler."""
from dxbc_assembler import words

POSITION, CLIP, PRIMITIVE_ID, FRONT_FACE, SAMPLE_INDEX = 1, 2, 7, 9, 10
TRI_EDGE, TRI_INSIDE, LINE_DETAIL, LINE_DENSITY = 13, 14, 15, 16

# Rows with gaps and columns that start late, as DXC would never pack them.
VERTEX = f"""vs_4_0
.input POSITION 0.xyz float; .input BONES2 3.xy uint
.output SV_POSITION 0.xyzw float system={POSITION}
.output TEXCOORD0 1.x float; .output TEXCOORD1 2.x float
.output FLAT 4.x float; .output BONE 4.zw uint
.output SV_ClipDistance 6.y float system={CLIP}
dcl_constant_buffer(1) cb3[8]; dcl_input v0.xyz; dcl_input v3.xy; dcl_temps 1
mov r0.x, v3.x; mov o0.xyzw, cb3[r0.x + 1].xyzw; mov o1.x, v0.x; mov o2.x, v0.y; mov o4.x, v0.z
mov o4.zw, v3.xxxy; dp3 o6.y, v0.xyz, cb3[0].xyz; ret"""

PIXEL = f"""ps_5_0
.input SV_Position 0.xyzw float system={POSITION}
.input UV 1.xy float; .input UNREAD 1.zw float; .input EDGE 2.x float
.input TINT 3.xyz float precision=1
.input SV_SampleIndex 4.x uint system={SAMPLE_INDEX}
.input SV_IsFrontFace 4.y uint system={FRONT_FACE}
.output SV_Target0 0.xyzw float; .output SV_Target3 3.xy int
dcl_global_flags(5); dcl_sampler s2; dcl_resource(3) t7, 0x5555
dcl_input_ps_siv(5) v0.xy, 1; dcl_input_ps(3) v1.xy; dcl_input_ps(7) v2.x; dcl_input_ps(2) v3.xyz
dcl_input_ps_sgv(1) v4.x, 10; dcl_input_ps_sgv(1) v4.y, 9; dcl_temps 1
sample r0.xyzw, v1.xy, t7.xyzw, s2; mad r0.xy, v0.xy, v2.x, r0.xy; mul r0.xyz, r0.xyz, v3.xyz
mov o0.xyzw, r0.xyzw; mov o3.xy, v4.xy; ret"""

GEOMETRY = f"""gs_5_0
.input SV_Position 0.xyzw float system={POSITION}; .input SIZE 1.x float
.input SV_PrimitiveID none.x uint system={PRIMITIVE_ID}
.output SV_Position 0.xyzw float system={POSITION}
.output ID 1.y uint stream=1; .output SIZE 0.x float stream=1
dcl_global_flags(1); dcl_input_primitive(6); dcl_gs_instance_count 3; dcl_output_topology(1)
dcl_max_output_vertex_count 5; dcl_input vPrim; dcl_input vInstanceID; dcl_temps 1
mov r0.x, vInstanceID.x; mov o0.xyzw, v[r0.x][0].xyzw; emit_stream m0
mov o1.y, vPrim; mov o0.x, v[3][1].x; emit_then_cut_stream m1; ret"""

TRIANGLE_FACTORS = "".join(f".patch SV_TessFactor{row} {row}.x float system={TRI_EDGE}\n"
                           for row in range(3)) + f"""
.patch SV_InsideTessFactor 3.x float system={TRI_INSIDE}; .patch CENTER 4.yzw float"""

HULL = f"""hs_5_0
.input POINT 0.xyz float; .output POINT 0.xyz float
{TRIANGLE_FACTORS}
hs_decls; dcl_input_control_point_count(3); dcl_output_control_point_count(3)
dcl_tessellator_domain(2); dcl_tessellator_partitioning(3); dcl_tessellator_output_primitive(4)
dcl_hs_max_tessfactor 9.0; dcl_global_flags(1)
hs_fork_phase; dcl_hs_fork_phase_instance_count 3; dcl_input vForkID; dcl_temps 1
mov r0.x, vForkID.x; mov o[r0.x].x, vicp[r0.x][0].z; ret
hs_join_phase; add o3.x, vpc0.x, vpc2.x; mov o4.yzw, vocp[1][0].xxyz; ret"""

DOMAIN = f"""ds_5_0
.input POINT 0.xyz float; .output SV_Position 0.xyzw float system={POSITION}
{TRIANGLE_FACTORS}
dcl_input_control_point_count(3); dcl_tessellator_domain(2); dcl_global_flags(1)
dcl_input vDomain.xyz
mad o0.xyz, vDomain.xyz, vicp[2][0].xyz, vpc4.yzw; mov o0.w, vpc3.x; ret"""

# Ranges of shader model 5.1: bounded, unbounded, and indexed by a value that differs by thread.
COMPUTE = """cs_5_1
dcl_global_flags(1); dcl_constant_buffer cb0[2][5], 4, 1
dcl_resource_structured t0[10][4294967295], 12, 3; dcl_uav_raw(0x20) u4[1][1], 2
dcl_input vThreadID.x; dcl_temps 1; dcl_thread_group 4, 3, 2
mov r0.x, vThreadID.x; ld_structured r0.yz, cb0[3][1].x, l(4), !t0[r0.x + 10].xxyy
store_raw u4[1].xy, r0.x, r0.yz; ret"""

# Only t1 is needed: u2 and s3 are never named, and what is read from cb0 and t4 goes nowhere.
UNUSED_BINDINGS = """ps_5_0
.output SV_Target 0.x float
dcl_global_flags(1); dcl_constant_buffer cb0[2]; dcl_sampler(1) s3; dcl_resource(3) t1, 0x5555
dcl_resource_raw t4; dcl_uav_structured u2, 8; dcl_temps 1
ld_raw r0.x, cb0[1].x, t4.x; ld o0.x, l(0, 0, 0, 0), t1.x; ret"""

STAGES = {"vs": VERTEX, "ps": PIXEL, "gs": GEOMETRY, "hs": HULL, "ds": DOMAIN, "cs": COMPUTE}

RARITIES = {
    "coverage and depth": f"""ps_5_0; .input SV_PrimitiveID 0.x uint system={PRIMITIVE_ID}
        .output SV_Coverage none.x uint; .output SV_Depth none.x float
        dcl_input vCoverage; dcl_input_ps_sgv(1) v0.x, 7; dcl_output oMask; dcl_output oDepth
        iadd oMask, vCoverage, v0.x; mov oDepth, l(0.5); ret""",
    "isolines without inputs": f"""hs_5_0; .patch SV_TessFactor0 0.x float system={LINE_DENSITY}
        .patch SV_TessFactor1 1.x float system={LINE_DETAIL}; .patch K 2.xy uint; .patch L 2.z float
        hs_decls; dcl_input_control_point_count(2); dcl_output_control_point_count(2)
        dcl_tessellator_domain(1); dcl_tessellator_partitioning(1)
        dcl_tessellator_output_primitive(2)
        hs_fork_phase; mov o0.x, l(1.0); mov o1.x, l(2.0); ret""",
    "indexed vertices of model 4": f"""gs_4_0; .input A0 0.x float; .input A1 1.x float
        .output A 0.x float; .output SV_PrimitiveID 1.x uint system={PRIMITIVE_ID}
        .output SV_IsFrontFace 1.y uint system={FRONT_FACE}
        dcl_input_primitive(3); dcl_output_topology(5); dcl_max_output_vertex_count 3; dcl_temps 1
        ftou r0.x, v[0][0].x; mov o0.x, v[r0.x][r0.x].x; emit; cut; ret""",
    "no signatures": "vs_5_0; dcl_constant_buffer cb0[0]; ret",
}


def root_signature(register: int) -> bytes:
    """Version 1.0, with one constant buffer that every stage sees."""
    return words(1, 1, 24, 0, 44, 1) + words(2, 0, 36) + words(register, 0)


def tinted_pixel_shader(number: int) -> str:
    return f"""ps_5_0
    .input UV 0.xy float; .output SV_Target 0.xyzw float
    dcl_global_flags(1); dcl_sampler s0; dcl_resource(3) t0, 0x5555; dcl_input_ps(2) v0.xy
    dcl_temps 1; sample r0.xyzw, v0.xy, t0.xyzw, s0; mul o0.xyzw, r0.xyzw, l({number}.5); ret"""
