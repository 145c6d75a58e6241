// A pass of the radix sort. Each group has a span of a row, and counts its digits into
// [row][digit][span]. Scanned, those counts say where the group's elements with each digit go.

#define TILE (GROUP * ITEMS)
// A team is 32 neighbouring work-items, one for each bit of a mask.
#define TEAM 32
#define TEAMS (GROUP / TEAM)

kernel void count_digits(long first_group, global long *counts, global const bits *src,
                         long shift, long length, long span, long spans) {
    local uint seen[DIGITS];
    const uint id = get_local_id(0);
    const long group = first_group + get_group_id(0), row = group / spans, part = group - row * spans;
    const uint count = min(length - part * span, span);
    src += row * length + part * span;
    for (uint digit = id; digit < DIGITS; digit += GROUP) seen[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint done = 0;
    for (; done + TILE <= count; done += TILE) {
        global const bits *first = src + done + id;
        bits own[ITEMS];
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) own[i] = first[i * GROUP];
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) atomic_inc(&seen[digit_of(own[i], shift)]);
    }
    for (uint at = done + id; at < count; at += GROUP) atomic_inc(&seen[digit_of(src[at], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = id; digit < DIGITS; digit += GROUP) counts[(row * DIGITS + digit) * spans + part] = seen[digit];
}

#if NVIDIA
// A team is a warp, which can wait for itself alone.
#define team_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define team_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// A tile at a time, it ranks the elements, gathers those of each digit in local memory, and
// writes them out side by side.
kernel void move_by_digit(long first_group, global const long *ends, global const bits *src,
                          long shift, long length, long span, long spans,
                          long moves, global bits *dst, global long *dst_positions, global const long *src_positions) {
    local bits staged[TILE];
    local uint seen[TEAMS][DIGITS]; // by each team; later, where its elements start in staged
    local union {
        uint holders[TEAMS][DIGITS]; // the members of a team that hold a digit now
        ushort origins[TILE];        // where in the tile a staged element came from
    } by_turns;
    local long next[DIGITS], slot_to_dst[DIGITS];
    local uint slots_taken;

    const uint id = get_local_id(0), team = id / TEAM, member = id % TEAM, first_own = team * TEAM * ITEMS + member;
    const long group = first_group + get_group_id(0), row = group / spans, part = group - row * spans;
    for (uint digit = id; digit < DIGITS; digit += GROUP) {
        next[digit] = row * length + (digit + part == 0 ? 0 : ends[(row * DIGITS + digit) * spans + part - 1]);
    }

    for (long start = part * span, end = min(start + span, length); start < end; start += TILE) {
        const uint count = min(end - start, (long)TILE);
        global const bits *first = src + row * length + start + first_own;
        bits own[ITEMS];
        uint rank[ITEMS];
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) own[i] = first_own + i * TEAM < count ? first[i * TEAM] : LAST_ELEMENT;
        for (uint digit = member; digit < DIGITS; digit += TEAM) seen[team][digit] = by_turns.holders[team][digit] = 0;
        if (id == 0) slots_taken = 0;
        team_barrier();

#pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            uint digit = digit_of(own[i], shift);
            atomic_or(&by_turns.holders[team][digit], 1u << member);
            team_barrier();
            uint holders = by_turns.holders[team][digit];
            rank[i] = seen[team][digit] + popcount(holders & ((1u << member) - 1));
            team_barrier();
            if (holders >> member == 1) {
                seen[team][digit] = rank[i] + 1;
                by_turns.holders[team][digit] = 0;
            }
            team_barrier();
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        // Digits may be staged in any order, which saves a scan, so long as the padding comes last.
        for (uint digit = id; digit < DIGITS; digit += GROUP) {
            uint total = 0;
            for (uint t = 0; t < TEAMS; t++) total += seen[t][digit];
            uint slot = atomic_add(&slots_taken, digit == DIGITS - 1 ? 0 : total);
            if (digit == DIGITS - 1) slot = TILE - total;
            slot_to_dst[digit] = next[digit] - slot;
            next[digit] += total;
            for (uint t = 0; t < TEAMS; t++) {
                uint held = seen[t][digit];
                seen[t][digit] = slot;
                slot += held;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            uint slot = seen[team][digit_of(own[i], shift)] + rank[i];
            staged[slot] = own[i];
            if (moves & MOVES_POSITIONS) by_turns.origins[slot] = first_own + i * TEAM;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        if (moves & MOVES_ELEMENTS) {
#pragma unroll
            for (uint i = 0; i < ITEMS; i++) {
                uint slot = i * GROUP + id;
                bits x = staged[slot];
                if (slot < count) dst[slot_to_dst[digit_of(x, shift)] + slot] = x;
            }
        }
        if (moves & MOVES_POSITIONS) {
#pragma unroll 4
            for (uint slot = id; slot < count; slot += GROUP) {
                long from = start + by_turns.origins[slot];
                dst_positions[slot_to_dst[digit_of(staged[slot], shift)] + slot] = shift == 0 ? from : src_positions[row * length + from];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
