// The bytecode kernel computes one element at a time, and combines them in the order that a program's own kernel does.
// A register is two words, laid out as an ir.Scalar. bytecode.go fills in the capitals.

// Unrolled loops would nearly double the time of the build.
#define ROLLED _Pragma("unroll 1")

long combined(int opcode, long x, long y) {
  switch (opcode) {
COMBINERS
  }
  return x;
}

void put(global uchar *b, long at, int size, long x, long second) {
  if (size == 1) b[at] = x;
  else if (size == 4) ((global uint *)b)[at] = x;
  else if (size == 8) ((global long *)b)[at] = x;
  else ((global long *)b)[2 * at] = x, ((global long *)b)[2 * at + 1] = second;
}

// The words that change from one launch to the next come by value, so that a launch copies nothing and waits for nothing.
typedef struct { long word[ARGUMENT_WORDS]; } Arguments;
#define w arguments.word

kernel void fused(Arguments arguments, constant long *program, global uchar *results BUFFER_PARAMETERS) {
  local long tree[GROUP];
  const int rank = program[HEAD_RANK], sink = program[HEAD_SINK], combiner = program[HEAD_COMBINER];
  const int id = get_local_id(0), size = sink == REDUCE_INNER ? 1 << w[WORD_TEAM] : 1, self = id & (size - 1);
  const long kept = w[WORD_KEPT], length = w[WORD_COMBINED];

  // This work-item takes `lanes` neighbouring elements, a step apart, in the loop's row-major order.
  long item = w[WORD_FIRST] + get_global_id(0), start = item, end = item < kept ? item + 1 : item, step = 1;
  int lanes = 1;
  if (sink == REDUCE_OUTER) {
    step = kept * w[WORD_PARTS], end = item < step ? kept * length : item;
  } else if (sink == REDUCE_INNER) {
    item = w[WORD_FIRST] + (get_global_id(0) >> w[WORD_TEAM]);
    const long row = item / w[WORD_PARTS], part = item - row * w[WORD_PARTS];
    start = row * length + (part * w[WORD_SPAN] + self) * LANES, step = size * LANES, lanes = LANES;
    end = row < kept ? row * length + min((part + 1) * w[WORD_SPAN] * LANES, length) : 0;
  }

  long totals[LANES], r[2 * REGISTERS], index[MAX_RANK];
  ROLLED for (int k = 0; k < lanes && sink >= REDUCE_INNER; k++) totals[k] = w[WORD_IDENTITY];
  ROLLED for (; start < end; start += step) {
    ROLLED for (int k = 0; k < lanes && start + k < end; k++) {
      long outermost = start + k, x = 0;
      ROLLED for (int axis = rank - 1; axis > 0; axis--) {
        const long dim = w[WORD_DIMS + axis], above = (outermost | dim) >> 32 ? outermost / dim : (uint)outermost / (uint)dim;
        index[axis] = outermost - above * dim, outermost = above;
      }
      ROLLED for (int pc = HEAD_LENGTH, last = program[HEAD_END]; pc < last; pc++) {
        const long code = program[pc];
        const int opcode = (ushort)code, to = (uchar)(code >> 16), at = (uchar)(code >> 48), slot = (uchar)(code >> 56);
        const int xi = (uchar)(code >> 24), yi = (uchar)(code >> 32), zi = (uchar)(code >> 40);
        if (opcode >= FIRST_COMPUTED) {
          switch (opcode) {
COMPUTATIONS
          }
        } else if (opcode == CODE_NUMBER) {
          x = w[at], r[to + 1] = w[at + 1];
        } else {
          // These have the size of an element in zi, and a computed position in yi.
          long position = w[at];
          if (opcode == CODE_GATHER || opcode == CODE_SCATTER) {
            position += r[yi];
          } else {
            position += outermost * w[at + 1];
            ROLLED for (int axis = 1; axis < rank; axis++) position += index[axis] * w[at + 1 + axis];
          }
          global uchar *b = results;
          switch (slot) {
BUFFER_CASES
          }
          if (opcode == CODE_INDEX) x = position;
          else if (opcode == CODE_STORE || (opcode == CODE_SCATTER && r[yi] >= 0)) put(b, position, zi, r[xi], r[xi + 1]);
          else if (opcode == CODE_SCATTER) continue;
          else if (zi == 1) x = b[position];
          else if (zi == 4) x = ((global uint *)b)[position];
          else if (zi == 8) x = ((global long *)b)[position];
          else x = ((global long *)b)[2 * position], r[to + 1] = ((global long *)b)[2 * position + 1];
        }
        r[to] = x;
      }
      if (sink >= REDUCE_INNER) totals[k] = combined(combiner, totals[k], r[program[HEAD_RESULT]]);
    }
  }

  ROLLED for (int distance = lanes / 2; distance > 0; distance /= 2) {
    ROLLED for (int k = 0; k < distance; k++) totals[k] = combined(combiner, totals[k], totals[k + distance]);
  }
  // The other sinks go round no time, as a barrier under a condition is more than some compilers manage.
  ROLLED for (int half_size = size / 2; half_size > 0; half_size /= 2) {
    if (self >= half_size && self < 2 * half_size) tree[id] = totals[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < half_size) totals[0] = combined(combiner, totals[0], tree[id + half_size]);
  }
  if (sink >= REDUCE_INNER && self == 0 && item < kept * w[WORD_PARTS]) put(results, item, program[HEAD_SIZE], totals[0], 0);
}
