"""Programs for test_dxbc_behaviour.py. Compute shaders write their results to the raw buffer u0."""

DOUBLES = """dcl_resource_raw t0; dcl_thread_group 1, 1, 1
ld_raw r0.xyzw, l(0), t0.xyzw; ld_raw r1.xyzw, l(16), t0.xyzw
dadd r2.xyzw, r0.xyzw, r1.xyzw; store_raw u0.xyzw, l(0), r2.xyzw
ddiv r2.xyzw, r0.xyzw, r1.xyzw; store_raw u0.xyzw, l(16), r2.xyzw
dmin r2.xy, |r0.zwzw|, r1.zwzw; dmov_sat r2.zw, r0.xyxy; store_raw u0.xyzw, l(32), r2.xyzw
dmovc r2.xyzw, l(0, 1, 0, 0), r0.xyzw, r1.xyzw; store_raw u0.xyzw, l(48), r2.xyzw
mov r3.x, l(-7); itod r2.xy, r3.x; utod r2.zw, r3.x; store_raw u0.xyzw, l(64), r2.xyzw
dge r2.xy, r0.xyxy, r0.zwxy; dlt r2.x, r1.xyxy, r0.xyxy; dtof r2.zw, r1.zwxy
store_raw u0.xyzw, l(80), r2.xyzw
dtoi r2.xy, r0.xyzw; dtou r2.zw, r0.xyzw; store_raw u0.xyzw, l(96), r2.xyzw; ret"""

WITH_RESULTS = {
    "subroutines": ("""dcl_thread_group 2, 1, 1
        mov r0.x, l(1); call label0; callc_nz vThreadIndex, label1; callc vThreadIndex, label0
        ishl r1.x, vThreadIndex, l(2); store_raw u0.x, r1.x, r0.x; ret
        label label0; iadd r0.x, r0.x, l(10); retc_nz vThreadIndex; call label1; ret
        label label1; ishl r0.x, r0.x, l(1); ret""", [64, 22]),
    "switch in a loop": ("""dcl_thread_group 1, 1, 1
        mov r0.xy, l(-1, 0, 0, 0)
        loop; iadd r0.x, r0.x, l(1); ult r0.z, r0.x, l(5); breakc r0.z
            switch r0.x
            case l(0); case l(2); iadd r0.y, r0.y, l(1); break
            case l(1); continue
            default; ieq r0.z, r0.x, l(3); breakc_nz r0.z; iadd r0.y, r0.y, l(10); break
            case l(4096); endswitch
            iadd r0.y, r0.y, l(100)
        endloop; store_raw u0.x, l(0), r0.y; ret""", [412]),
    "arrays": ("""customdata(3) 1, 2, 3, 4, 5, 6, 7, 8
        dcl_indexable_temp 0, 3, 2; dcl_thread_group 3, 1, 1
        mov r0.x, vThreadIndex; mov x0[0].xy, l(9, 9, 0, 0); mov x0[r0.x].y, icb[r0.x].z
        mov r1.x, x0[r0.x].y; mov r1.y, x0[0].y; ishl r0.x, r0.x, l(3)
        store_raw u0.xy, r0.x, r1.xy; ret""", [3, 3, 7, 9, 0, 9]),
    "shared memory": ("""dcl_tgsm_raw g0, 8; dcl_tgsm_structured g1, 8, 2; dcl_thread_group 4, 1, 1
        store_raw g0.xy, l(0), l(0, 0, 0, 0); store_structured g1.xy, l(1), l(0), l(0, 0, 0, 0)
        sync(3); iadd r0.x, vThreadIndex, l(-2)
        atomic_imin g0, l(0), r0.x; atomic_iadd g0, l(4), l(3); atomic_umax g1, l(1, 4, 0, 0), r0.x
        sync(3); ld_raw r1.xy, l(0), g0.xy; ld_structured r1.z, l(1), l(4), g1.x
        store_raw u0.xyz, l(0), r1.xyz; ret""", [-2, 12, -1]),
    "atomics on a raw buffer": ("""dcl_thread_group 1, 1, 1
        store_raw u0.xyzw, l(0), l(5, 5, 5, 5)
        atomic_imax u0, l(0), l(-1); atomic_umax u0, l(4), l(-1)
        imm_atomic_cmp_exch r0.x, u0, l(8), l(5), l(6); imm_atomic_imin r0.y, u0, l(12), l(-3)
        atomic_cmp_store u0, l(8), l(5), l(7); store_raw u0.xy, l(16), r0.xy; ret""",
                                [5, -1, 6, -3, 5, 5]),
    "two destinations": ("""dcl_thread_group 1, 1, 1
        mov r0.xyzw, l(17, 5, 0, 0); udiv r0.x, r0.y, r0.x, r0.y; sincos r0.z, r0.w, r0.z
        f32tof16 r1.x, l(-2.5); f16tof32 r1.y, l(0x12343c00)
        store_raw u0.xyzw, l(0), r0.xyzw; store_raw u0.xy, l(16), r1.xy; ret""",
                         [3, 2, 0.0, 1.0, 0xC100, 1.0]),
}

_PIXEL = """ps_5_0; .input UV 0.xyzw float
.output SV_Target0 0.xyzw float; .output SV_Target1 1.xyzw float
.output SV_Target2 2.xyzw float; .output SV_Target3 3.xyzw float
dcl_global_flags(1); dcl_input_ps(2) v0.xyzw; dcl_temps 1
dcl_output o0.xyzw; dcl_output o1.xyzw; dcl_output o2.xyzw; dcl_output o3.xyzw;"""

FOR_COMPARISON = {
    "sampling": _PIXEL + """dcl_sampler s0; dcl_resource(3) t0, 0x5555; dcl_resource(10) t1, 0x5555
        dcl_resource(5) t2, 0x5555
        sample_b o0.xyzw, v0.xy, t0.wzyx, s0, v0.z; sample_l o1.xyzw, v0.xyzw, t1.xyzw, s0, v0.w
        sample_d o2.xyzw, v0.zyx, t2.xyzw, s0, v0.xyz, v0.wzy; gather4 o3.xyzw, v0.xy, t0.yxzw, s0.z
        ret""",
    "comparing": _PIXEL + """dcl_sampler(1) s0; dcl_resource(8) t0, 0x5555
        sample_c o0.xyzw, v0.xyz, t0.x, s0, v0.w; sample_c_lz o1.xyzw, v0.yxz, t0.x, s0, v0.w
        gather4_c o2.xyzw, v0.xyz, t0.xyzw, s0.x, v0.w
        gather4_po_c o3.xyzw, v0.xyz, l(3, -2, 0, 0), t0.xyzw, s0.x, v0.w; ret""",
    "sizes": _PIXEL + """dcl_sampler s0; dcl_resource(8) t0, 0x5555; dcl_resource(7) t1, 0x5555
        resinfo o0.xyzw, l(1), t0.xyzw; resinfo o1.xyzw, l(0), t1.wzyx
        lod o2.xyzw, v0.xy, t0.xyxy, s0; ld o3.xyzw, l(3, 2, 4, 1), t0.xyzw; ret""",
    "structures": """cs_5_0; dcl_global_flags(1); dcl_resource_structured t0, 20
        dcl_uav_structured u0, 12; dcl_uav_typed(3) u1, 0x3333; dcl_input vThreadID.xy; dcl_temps 2
        dcl_thread_group 4, 2, 1; imad r0.x, vThreadID.y, l(8), vThreadID.x
        and r0.y, r0.x, l(4); ld_structured r1.xyz, r0.x, r0.y, t0.wxy
        store_structured u0.xy, r0.x, l(4), r1.zx; imm_atomic_imax r1.z, u1, vThreadID.xy, r1.y
        imm_atomic_alloc r1.w, u0; store_structured u0.x, r0.x, l(0), r1.z; ret""",
}
