Texture2D image : register(t0);

float4 vertex(uint id : SV_VertexID) : SV_Position
{
    return float4(float2(id & 1, id >> 1) * 4 - 1, 0, 1);
}

#ifdef TINT
float4 main(float4 position : SV_Position) : SV_Target
{
    return image[uint2(position.xy)] * (GAMMA + 1) + TINT;
}
#endif
