// A pass of the radix sort for groups of one work-item. See radix_group.cl. Its counts are never scanned apart.

kernel void count_digits(long first_group, global long *counts, global const bits *src,
                         long shift, long length, long span, long spans) {
    const long group = first_group + get_group_id(0), row = group / spans, part = group % spans;
    uint seen[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) seen[digit] = 0;
    for (long at = part * span; at < min((part + 1) * span, length); at++) seen[digit_of(src[row * length + at], shift)]++;
    for (uint digit = 0; digit < DIGITS; digit++) counts[(row * DIGITS + digit) * spans + part] = seen[digit];
}

kernel void move_by_digit(long first_group, global const long *ends, global const bits *src,
                          long shift, long length, long span, long spans,
                          long moves, global bits *dst, global long *dst_positions, global const long *src_positions, long apart) {
    const long group = first_group + get_group_id(0), row = group / spans, part = group % spans;
    long next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) {
        next[digit] = row * length + (digit + part == 0 ? 0 : ends[(row * DIGITS + digit) * spans + part - 1]);
    }
    for (long at = part * span; at < min((part + 1) * span, length); at++) {
        bits x = src[row * length + at];
        long to = next[digit_of(x, shift)]++;
        if (moves & MOVES_ELEMENTS) dst[to] = x;
        if (moves & MOVES_POSITIONS) dst_positions[to] = shift == 0 ? at : src_positions[row * length + at];
    }
}
