kernel void fused(Arguments arguments, global const float *b0, global const float *b1, global float *b2) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = 0, chunk = item;
  int from = clamp(w[17] - chunk * 4, 0L, 4L), to = clamp(w[18] - chunk * 4, 0L, 4L);
  bool whole = to - from == 4;
  int in_frame = min(w[10] - chunk * 4, 4L);
  if (to - from < in_frame) {
    long at = row * w[10] + chunk * 4;
    int4 lane = (int4)(0, 1, 2, 3), in_row = lane < in_frame;
    float4 old = gather_f32(b1 + (w[13] + at), convert_long4(lane & in_row));
    scatter_f32(b2 + at, convert_long4(lane & in_row), in_row & ((lane < from) | (lane >= to)), old);
    if (to <= from) return;
  }
  float4 v0;
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    v0 = ((w[11] + i0) & 3) ? gather_f32(b0 + (w[11] + i0), (long4)(0, 1, 2, 3)) : load_f32(b0, w[11] + i0);
  } else {
    long column = chunk * 4 + from;
    int4 apart = (int4)(0, 1, 2, 3), live = apart < to - from;
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    v0 = gather_f32(b0 + (w[11] + i0), convert_long4(apart));
  }
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    if ((w[15] + i0) & 3) scatter_f32(b2 + (w[15] + i0), (long4)(0, 1, 2, 3), (int4)(-1), v0); else store_f32(b2, w[15] + i0, v0);
  } else {
    long column = chunk * 4 + from;
    int4 apart = (int4)(0, 1, 2, 3), live = apart < to - from;
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    scatter_f32(b2 + (w[15] + i0), convert_long4(apart), live, v0);
  }
}
