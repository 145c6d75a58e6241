// Counts of elements in bins. With BY_EDGES an element is placed by the edges; without, it is a bin's number.

// add_count adds to a 64-bit count with the 32-bit atomics that every device has.
void add_count(global uint *counts, long bin, uint more) {
    if (atomic_add(&counts[2 * bin], more) > UINT_MAX - more) atomic_inc(&counts[2 * bin + 1]);
}

#if BY_EDGES
// bin_of guesses from the spacing, and searches the edges where rounding made the guess wrong.
long bin_of(element x, global const element *edges, long bins, element lo, element hi, element scale) {
    if (!(x >= lo && x <= hi)) return -1;
    long low = min((long)fmin((x - lo) * scale, (element)bins), bins - 1), high = low;
    if (x < edges[low]) low = 0;
    else if (x >= edges[low + 1]) high = bins - 1;
    while (low < high) {
        long middle = (low + high + 1) / 2;
        if (x >= edges[middle]) low = middle;
        else high = middle - 1;
    }
    return low;
}

kernel void locate(long first_group, global long *dst, global const element *src, global const element *edges, long size, long bins) {
    const long at = first_group * GROUP + get_global_id(0);
    const element lo = edges[0], hi = edges[bins];
    if (at < size) dst[at] = bin_of(src[at], edges, bins, lo, hi, bins / (hi - lo));
}
#endif

// A group counts a span of the elements: in local memory if the bins fit there.
kernel void count_in_bins(long first_group, global uint *counts, global const element *src, global const element *edges,
                          long size, long span, long bins) {
    local uint seen[LOCAL_BINS];
    const uint id = get_local_id(0), local_bins = bins <= LOCAL_BINS ? bins : 0;
    const long start = (first_group + get_group_id(0)) * span, end = min(start + span, size);
    for (uint bin = id; bin < local_bins; bin += GROUP) seen[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if BY_EDGES
    const element lo = edges[0], hi = edges[bins], scale = bins / (hi - lo);
#endif
    for (long at = start + id; at < end; at += GROUP) {
#if BY_EDGES
        ulong bin = bin_of(src[at], edges, bins, lo, hi, scale);
#else
        ulong bin = src[at];
#endif
        if (bin >= bins) continue;
        if (local_bins == 0) add_count(counts, bin, 1);
        else if (GROUP == 1) seen[bin]++;
        else atomic_inc(&seen[bin]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < local_bins; bin += GROUP) {
        if (seen[bin] > 0) add_count(counts, bin, seen[bin]);
    }
}
