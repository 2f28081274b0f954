// Each pixel is brighter the longer its point takes to escape.
kernel void julia(global uchar4 *pixels, float2 c) {
    int x = get_global_id(0), y = get_global_id(1);
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 z = ((float2)(x, y) - size / 2) * 2.4f / size.y;
    int steps = 0;
    for (; steps < 64 && dot(z, z) < 4; steps++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    pixels[y * get_global_size(0) + x] = convert_uchar4_sat((int4)(4 * steps, 8 * steps, 40 + 12 * steps, 255));
}
