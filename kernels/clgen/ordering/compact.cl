// The elements at which a mask is true, in order. A group takes PART elements of the mask.

#define WORDS (PART / GROUP / 8) // of the mask, for each work-item

// mask_word has a bit in each byte for eight elements, the first in its lowest. Those beyond the end are false.
ulong mask_word(global const uchar *mask, long at, long size) {
    if (at + 8 <= size) return ((global const ulong *)mask)[at / 8] & 0x0101010101010101UL;
    ulong word = 0;
#pragma unroll 1
    for (int i = 0; at + i < size; i++) word |= (mask[at + i] & 1UL) << 8 * i;
    return word;
}

// running_count gives how many are true up to the end of this work-item's words, and leaves the part's count last in counts.
uint running_count(local uint *counts, global const uchar *mask, long start, long size) {
    const uint id = get_local_id(0);
    uint count = 0;
    for (int i = 0; i < WORDS; i++) count += popcount(mask_word(mask, start + 8 * (id * WORDS + i), size));
#pragma unroll 1
    for (uint gap = 1; gap <= GROUP; gap *= 2) {
        counts[id] = count;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id >= gap) count += counts[id - gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return count;
}

kernel void count_true(long first_group, global long *counts, global const uchar *mask, long size) {
    local uint running[GROUP];
    const long part = first_group + get_group_id(0);
    const uint count = running_count(running, mask, part * PART, size);
    if (get_local_id(0) == GROUP - 1) counts[part] = count;
}

// The group lists what it picks before it copies, so that neighbouring work-items write neighbouring elements.
// An element has so many bytes; with 0, the positions are written.
kernel void compact(long first_group, global uchar *dst, global const uchar *src, global const uchar *mask,
                    global const long *starts, long size, long bytes) {
    local uint running[GROUP];
    local ushort picked[PART];
    const uint id = get_local_id(0);
    const long part = first_group + get_group_id(0), start = part * PART;
    uint next = running_count(running, mask, start, size);
#pragma unroll 1
    for (int i = (id + 1) * WORDS - 1; i >= (int)id * WORDS; i--) {
        for (ulong word = mask_word(mask, start + 8 * i, size); word != 0;) {
            const int top = 63 - clz(word);
            picked[--next] = 8 * i + top / 8;
            word ^= 1UL << top;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint i = id; i < running[GROUP - 1]; i += GROUP) {
        const long to = starts[part] + i, from = start + picked[i];
        if (bytes == 0) ((global long *)dst)[to] = from;
        else if (bytes == 1) dst[to] = src[from];
        else if (bytes == 4) ((global uint *)dst)[to] = ((global const uint *)src)[from];
        else if (bytes == 8) ((global ulong *)dst)[to] = ((global const ulong *)src)[from];
        else ((global ulong2 *)dst)[to] = ((global const ulong2 *)src)[from];
    }
}
