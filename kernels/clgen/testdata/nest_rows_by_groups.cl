kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const double *b0,
    global double *b1) {
  local long shared[1];
  local int latest[3];
  local double partials_f64[LANES_IN_GROUP + 8];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  double r3 = as_double(in[0]);
  long r7;
  long r10;
  long r13;
  long r14;
  double r15;
  double r16;
  {
    const long first0 = first, end0 = end;
    for (long item0 = first0 + get_group_id(0); item0 < end0; item0 += get_num_groups(0)) {
      fuel = 200000000;
      r7 = item0;
      r3 = as_double(in[2]);
      r13 = mul_i64(r7, in[3]);
      {
        const double before3 = r3;
        const long first1 = 0, end1 = in[4], spared = fuel;
        int failed1 = 0;
        r3 = as_double(in[2]);
        for (long item1 = first1 + lane; item1 < end1; item1 += LANES_IN_GROUP) {
          r10 = item1;
          r14 = add_i64(r13, r10);
          r15 = b0[r14];
          r3 = r3 + r15;
        }
        fuel -= (end1 / LANES_IN_GROUP + 1) * (100);
        partials_f64[lane] = r3;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (lane < 8) {
          partials_f64[LANES_IN_GROUP + lane] = (((partials_f64[lane + 0] + partials_f64[lane + 8]) + (partials_f64[lane + 16] + partials_f64[lane + 24])) + ((partials_f64[lane + 32] + partials_f64[lane + 40]) + (partials_f64[lane + 48] + partials_f64[lane + 56])));
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        r3 = before3 + (((partials_f64[LANES_IN_GROUP + 0] + partials_f64[LANES_IN_GROUP + 1]) + (partials_f64[LANES_IN_GROUP + 2] + partials_f64[LANES_IN_GROUP + 3])) + ((partials_f64[LANES_IN_GROUP + 4] + partials_f64[LANES_IN_GROUP + 5]) + (partials_f64[LANES_IN_GROUP + 6] + partials_f64[LANES_IN_GROUP + 7])));
      }
      r16 = r3;
      if (lane == 0) b1[r7] = r16;
    }
  }
  done:
  if (exit) record[0] = -1;
}
