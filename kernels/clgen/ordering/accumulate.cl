// The sum, the least or the greatest of the elements in each bin. Work-items reach a bin in any order, so only
// integer atomics are used, whose result does not depend on the order.
//
// An element has a 64-bit key. A first pass finds each bin's top: the high word of its greatest key. For an
// extreme, a second pass finds the low word. For a sum, the key is the magnitude, and the second pass adds the
// elements in fixed point, where 62 bits hold the largest, into three 32-bit limbs.
//
// state has four rows of a word for each bin: the tops, and the limbs from the lowest.

#define SUM (!LEAST && !GREATEST)
#define SIGN_BIT 0x8000000000000000UL
// The first limb of a sum that is not finite says what it has met. A NaN counts as both.
#define MET_INFINITY 1
#define MET_MINUS_INFINITY 2

#if WHOLE
#define bits_of(x) (x)
#define with_bits(bits) (bits)
#elif SINGLE
#define bits_of(x) ((ulong)as_uint(x) << 32)
#define with_bits(bits) as_float((uint)((bits) >> 32))
#define FRACTION 23 // bits of it in a top
#define BIAS 127
#else
#define bits_of as_ulong
#define with_bits as_double
#define FRACTION 20
#define BIAS 1023
#endif

// The key of the element that is wanted is the greatest. That of NaN is greater still, and reads back as NaN.
ulong key_of(element x) {
    ulong bits = bits_of(x);
    if (SUM) return bits & ~SIGN_BIT;
    if (x != x) return ULONG_MAX;
    bits = !WHOLE && (bits & SIGN_BIT) ? ~bits : bits ^ SIGN_BIT;
    return LEAST ? ~bits : bits;
}

element with_key(ulong key) {
    if (LEAST) key = ~key;
    return with_bits(!WHOLE && !(key & SIGN_BIT) ? ~key : key ^ SIGN_BIT);
}

#if !WHOLE
bool is_finite(uint top) { return top >> FRACTION <= 2 * BIAS; }

// unit_of gives the exponent of the last bit of a bin's fixed point.
int unit_of(uint top) { return (int)(top >> FRACTION) - BIAS - 61; }
#endif

// OpenCL C 1.2 has no pointer that serves both local and global memory.
#define ADD_LIMBS(limbs, stride, low, middle, high) {                                         \
    ulong carried = middle;                                                                   \
    if (low != 0) carried += atomic_add(limbs, low) > ~low;                                   \
    if ((uint)carried != 0) carried += atomic_add(limbs + stride, (uint)carried);             \
    const uint last = high + (uint)(carried >> 32);                                           \
    if (!WHOLE && last != 0) atomic_add(limbs + 2 * stride, last);                            \
}

bool adds(uint top) {
#if WHOLE
    return SUM;
#else
    return SUM && is_finite(top);
#endif
}

// contribution gives the limbs that an element brings to a bin with that top.
uint3 contribution(element x, uint top) {
#if !SUM
    const ulong key = key_of(x);
    return (uint3)(key >> 32 == top ? (uint)key : 0, 0, 0);
#elif WHOLE
    return (uint3)((uint)x, (uint)(x >> 32), 0);
#else
    if (!is_finite(top)) return (uint3)((x < INFINITY ? 0 : MET_INFINITY) | (x > -INFINITY ? 0 : MET_MINUS_INFINITY), 0, 0);
    const long fixed = convert_long_rte(ldexp(x, -unit_of(top)));
    return (uint3)((uint)fixed, (uint)(fixed >> 32), fixed < 0 ? UINT_MAX : 0);
#endif
}

#define MERGE(limbs, stride, more, top)                                                       \
    if (adds(top)) ADD_LIMBS(limbs, stride, more.x, more.y, more.z)                           \
    else if (more.x != 0 && SUM) atomic_or(limbs, more.x);                                    \
    else if (more.x != 0) atomic_max(limbs, more.x);

kernel void clear(long first_group, global uint *state, long bins) {
    const long bin = first_group * GROUP + get_global_id(0);
    for (int row = 0; row < 4 && bin < bins; row++) state[row * bins + bin] = 0;
}

// In both passes a group takes a span of the elements, and works in local memory if the bins fit there.
kernel void find_tops(long first_group, global uint *state, global const element *src, global const long *numbers,
                      long size, long span, long bins) {
    local uint tops[LOCAL_BINS];
    const uint id = get_local_id(0), local_bins = bins <= LOCAL_BINS ? bins : 0;
    const long start = (first_group + get_group_id(0)) * span, end = min(start + span, size);
    for (uint bin = id; bin < local_bins; bin += GROUP) tops[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (long at = start + id; at < end; at += GROUP) {
        const ulong bin = numbers[at];
        const uint top = key_of(src[at]) >> 32;
        if (bin < local_bins) atomic_max(tops + bin, top);
        else if (bin < bins) atomic_max(state + bin, top);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < local_bins; bin += GROUP) {
        if (tops[bin] != 0) atomic_max(state + bin, tops[bin]);
    }
}

kernel void accumulate(long first_group, global uint *state, global const element *src, global const long *numbers,
                       long size, long span, long bins) {
    local uint limbs[3 * LOCAL_BINS];
    const uint id = get_local_id(0), local_bins = bins <= LOCAL_BINS ? bins : 0;
    const long start = (first_group + get_group_id(0)) * span, end = min(start + span, size);
    for (uint i = id; i < 3 * local_bins; i += GROUP) limbs[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long at = start + id; at < end; at += GROUP) {
        const ulong bin = numbers[at];
        const element x = src[at];
        if (bin >= bins) continue;
        const uint top = state[bin];
        const uint3 more = contribution(x, top);
        if (local_bins > 0) {
            MERGE(limbs + bin, local_bins, more, top)
        } else {
            MERGE(state + bins + bin, bins, more, top)
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < local_bins; bin += GROUP) {
        const uint3 more = (uint3)(limbs[bin], limbs[local_bins + bin], limbs[2 * local_bins + bin]);
        MERGE(state + bins + bin, bins, more, state[bin])
    }
}

kernel void finish(long first_group, global element *dst, global const uint *state, long bins) {
    const long bin = first_group * GROUP + get_global_id(0);
    if (bin >= bins) return;
    const uint top = state[bin], low = state[bins + bin], middle = state[2 * bins + bin];
#if !SUM
    dst[bin] = with_key(upsample(top, low));
#elif WHOLE
    dst[bin] = upsample(middle, low);
#else
    if (!is_finite(top)) {
        dst[bin] = low == MET_INFINITY ? INFINITY : low == MET_MINUS_INFINITY ? -INFINITY : NAN;
        return;
    }
    // The lower limbs are read with a sign, so that a small negative sum does not cancel against the high limb.
    const long lower = upsample(middle, low);
    const int high = state[3 * bins + bin] + (lower < 0);
    dst[bin] = ldexp((element)high * 0x1p64f + (element)lower, unit_of(top));
#endif
}
