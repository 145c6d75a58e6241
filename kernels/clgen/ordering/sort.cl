// What the sorts share, and the sort of short rows. Elements move as bits, an unsigned integer
// type, so -0, NaN and subnormal numbers come through whole on any device.

#define TOP_BIT ((bits)1 << (8 * sizeof(bits) - 1))
#define LAST_KEY ((bits)~(bits)0)
#define LAST_ELEMENT ((bits)(TOP_BIT - 1)) // has LAST_KEY

// key_of gives a number in the order of the elements: the same for -0 and +0, and last for NaN.
bits key_of(bits x) {
#if INFINITY_BITS
    bits magnitude = x & ~TOP_BIT;
    return magnitude > INFINITY_BITS ? LAST_KEY : x == magnitude ? x | TOP_BIT : -x;
#else
    return x ^ TOP_BIT;
#endif
}

// A pass of the radix sort orders by one byte of the key.
#define DIGITS 256
uint digit_of(bits x, uint shift) { return (key_of(x) >> shift) & (DIGITS - 1); }

// What a pass moves. Its first has no positions to read, and makes them.
#define MOVES_ELEMENTS 1
#define MOVES_POSITIONS 2

// A group sorts as many rows as fit in SHORT_ROW slots, each padded to 2^width_bits, with a
// bitonic network. Positions break ties, which makes it stable.
kernel void sort_short(long first_group, global bits *dst, global long *positions, global const bits *src,
                       long moves, long rows, long length, long width_bits) {
    local bits keys[SHORT_ROW];
    local ushort origins[SHORT_ROW];
    const uint id = get_local_id(0), width = 1 << width_bits;
    const long first_row = (first_group + get_group_id(0)) * (SHORT_ROW >> width_bits);
    const uint slots = min(rows - first_row, (long)(SHORT_ROW >> width_bits)) << width_bits;
    for (uint slot = id; slot < slots; slot += GROUP) {
        uint column = slot & (width - 1);
        keys[slot] = column < length ? key_of(src[(first_row + (slot >> width_bits)) * length + column]) : LAST_KEY;
        origins[slot] = column;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Merging two sorted runs starts with mirrored pairs, then halves the gap down to 1.
    for (uint run = 1, gap = 1; run < width;) {
        for (uint pair = id; pair < slots / 2; pair += GROUP) {
            uint low = pair + (pair & -gap), high = low ^ (gap == run ? 2 * run - 1 : gap);
            bits a = keys[low], b = keys[high];
            ushort from_a = origins[low], from_b = origins[high];
            bool swap = (a > b) | ((a == b) & (from_a > from_b));
            keys[low] = swap ? b : a;
            keys[high] = swap ? a : b;
            origins[low] = swap ? from_b : from_a;
            origins[high] = swap ? from_a : from_b;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        gap /= 2;
        if (gap == 0) gap = run *= 2;
    }

    for (uint slot = id; slot < slots; slot += GROUP) {
        long row_start = (first_row + (slot >> width_bits)) * length, column = slot & (width - 1);
        if (column >= length) continue;
        if (moves == MOVES_POSITIONS) positions[row_start + column] = origins[slot];
        else dst[row_start + column] = src[row_start + origins[slot]];
    }
}
