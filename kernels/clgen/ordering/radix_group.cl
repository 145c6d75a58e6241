// A pass of the radix sort. Each group has a span of a row, which is one tile, and counts its digits into
// [row][digit][span]. Scanned, those counts say where the group's elements with each digit go. If they were
// scanned apart, a digit at a time, the group adds the totals of the lower digits itself.
// Groups that run together write side by side, so the cache joins their short runs into whole lines.

#define TILE (GROUP * ITEMS)
// A team is 32 neighbouring work-items, one for each bit of a mask.
#define TEAM 32
#define TEAMS (GROUP / TEAM)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void count_digits(long first_group, global long *counts, global const bits *src, long shift, long length, long span, long spans) {
    local uint seen[DIGITS];
    const int id = get_local_id(0);
    const long group = first_group + get_group_id(0), row = group / spans, part = group - row * spans;
    const int count = min(length - part * TILE, (long)TILE);
    src += row * length + part * TILE + id;
    bits own[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) own[i] = i * GROUP < count - id ? src[i * GROUP] : 0;
    for (int digit = id; digit < DIGITS; digit += GROUP) seen[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        if (i * GROUP < count - id) atomic_inc(&seen[digit_of(own[i], shift)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = id; digit < DIGITS; digit += GROUP) counts[(row * DIGITS + digit) * spans + part] = seen[digit];
}

// holders_of gives the members of the team that hold the same digit.
#if NVIDIA
// A team is a warp, which can wait for itself alone, and vote.
#define team_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

uint holders_of(uint digit, uint member, local uint *masks) {
    uint holders = ~0u;
#pragma unroll
    for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint alike;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(alike) : "r"(digit & bit));
        holders &= alike;
    }
    return holders;
}
#else
#define team_barrier() barrier(CLK_LOCAL_MEM_FENCE)

// The team has a mask for each digit, which must be 0.
uint holders_of(uint digit, uint member, local uint *masks) {
    atomic_or(&masks[digit], 1u << member);
    team_barrier();
    return masks[digit];
}
#endif

// It ranks the elements, gathers those of each digit in local memory, and writes them out side by side.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void move_by_digit(long first_group, global const long *ends, global const bits *src, long shift, long length, long span, long spans,
                   long moves, global bits *dst, global long *dst_positions, global const long *src_positions, long apart) {
    local bits staged[TILE] __attribute__((aligned(8)));
    local uint seen[TEAMS][DIGITS]; // by each team; later, where its elements start in staged
    local union {
        uint masks[TEAMS][DIGITS];
        ushort origins[TILE]; // where in the tile a staged element came from
    } by_turns;
    local long slot_to_dst[DIGITS];
    local uint slots_taken;

    const int id = get_local_id(0), team = id / TEAM, member = id % TEAM, first_own = team * TEAM * ITEMS + member;
    const long group = first_group + get_group_id(0), row = group / spans, part = group - row * spans;
    const int count = min(length - part * TILE, (long)TILE);
    src += row * length + part * TILE + first_own;
    bits own[ITEMS];
    uint rank[ITEMS]; // among the team's elements with its digit, times DIGITS, plus that digit
#pragma unroll
    for (int i = 0; i < ITEMS; i++) own[i] = i * TEAM < count - first_own ? src[i * TEAM] : LAST_ELEMENT;
    for (int digit = id; digit < DIGITS; digit += GROUP) {
        global const long *own_ends = ends + (row * DIGITS + digit) * spans;
        slot_to_dst[digit] = row * length + (part == 0 && (apart || digit == 0) ? 0 : own_ends[part - 1]);
        if (apart) ((local uint *)staged)[digit] = own_ends[spans - 1];
    }
    for (int digit = member; digit < DIGITS; digit += TEAM) {
        seen[team][digit] = 0;
        if (!NVIDIA) by_turns.masks[team][digit] = 0;
    }
    if (id == 0) slots_taken = 0;
    team_barrier();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const uint digit = digit_of(own[i], shift), holders = holders_of(digit, member, by_turns.masks[team]);
        const uint before = seen[team][digit] + popcount(holders & ((1u << member) - 1));
        team_barrier();
        if (holders >> member == 1) {
            seen[team][digit] = before + 1;
            if (!NVIDIA) by_turns.masks[team][digit] = 0;
        }
        team_barrier();
        rank[i] = before * DIGITS + digit;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Digits may be staged in any order, which saves a scan, so long as the padding comes last.
    for (int digit = id; digit < DIGITS; digit += GROUP) {
        uint total = 0;
        for (int t = 0; t < TEAMS; t++) total += seen[t][digit];
        uint slot = atomic_add(&slots_taken, digit == DIGITS - 1 ? 0 : total);
        if (digit == DIGITS - 1) slot = TILE - total;
        uint lower = 0;
        for (int other = 0; other < (apart ? digit : 0); other++) lower += ((local uint *)staged)[other];
        slot_to_dst[digit] += (long)lower - slot;
        for (int t = 0; t < TEAMS; t++) {
            const uint held = seen[t][digit];
            seen[t][digit] = slot;
            slot += held;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const uint slot = seen[team][rank[i] % DIGITS] + rank[i] / DIGITS;
        staged[slot] = own[i];
        if (moves & MOVES_POSITIONS) by_turns.origins[slot] = first_own + i * TEAM;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (moves & MOVES_ELEMENTS) {
#pragma unroll 8
        for (int slot = id; slot < count; slot += GROUP) dst[slot_to_dst[digit_of(staged[slot], shift)] + slot] = staged[slot];
    }
    if (moves & MOVES_POSITIONS) {
#pragma unroll 8
        for (int slot = id; slot < count; slot += GROUP) {
            const long from = part * TILE + by_turns.origins[slot];
            dst_positions[slot_to_dst[digit_of(staged[slot], shift)] + slot] = shift == 0 ? from : src_positions[row * length + from];
        }
    }
}
