// Running sums, products and extremes. On long lines a kernel runs twice: first it totals their parts, and
// once those totals are scanned into a second buffer, it scans each part onward from the total before it.
//
// number is the type of an element, and real that of its parts. A total is what elements combine into.

#if PRODUCT && COMPLEX
number operate(number a, number b) {
    if (a.x == 1 && a.y == 0) return b; // as a complex product, 1 * inf would have a NaN part
    if (b.x == 1 && b.y == 0) return a;
    return (number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
real magnitude(number z) { return fmax(fabs(z.x), fabs(z.y)); }
number shifted(number z, int by) { return (number)(ldexp(z.x, by), ldexp(z.y, by)); }
#define NEUTRAL ((number)((real)1, (real)0))
#elif PRODUCT
#define operate(a, b) ((a) * (b))
#define magnitude fabs
#define shifted ldexp
#define NEUTRAL ((number)1)
#elif WHOLE && (LEAST || GREATEST)
number operate(number a, number b) { return LEAST ? min((long)a, (long)b) : max((long)a, (long)b); }
#define NEUTRAL ((number)(LEAST ? LONG_MAX : LONG_MIN))
#elif LEAST || GREATEST
number operate(number a, number b) { return (LEAST ? b < a : b > a) || b != b ? b : a; }
#define NEUTRAL ((number)(LEAST ? INFINITY : -INFINITY))
#else
#define operate(a, b) ((a) + (b))
#define NEUTRAL ((number)(-0.0f)) // adding it changes nothing, not even -0
#endif

#if SCALED
// It stands for value * 2^exponent. The value stays so near 1 that two can be multiplied.
typedef struct { number value; long exponent; } total;

total scaled(number value, long exponent) {
    real size = magnitude(value);
    if ((size > 0x1p40f || size < 0x1p-40f) && size != 0 && isfinite(size)) {
        int shift = ilogb(size);
        value = shifted(value, -shift);
        exponent += shift;
    }
    total t = {value, exponent};
    return t;
}
total total_of(number x) { return scaled(x, 0); }
total combine(total a, total b) { return scaled(operate(a.value, b.value), a.exponent + b.exponent); }
number number_of(total t) {
    const long beyond_any_float = 4096;
    return t.exponent == 0 ? t.value : shifted(t.value, (int)clamp(t.exponent, -beyond_any_float, beyond_any_float));
}
#else
typedef number total;
#define total_of(x) (x)
#define number_of(t) (t)
total combine(total a, total b) { return operate(a, b); }
#endif

// A part's results and the total after it are rounded along different paths, so they could cross: a sum of
// positive values would go down. in_order keeps a result on the side of that total where it belongs.
// own is the part's running total so far, and whole is its last.
#if WHOLE || LEAST || GREATEST || (PRODUCT && COMPLEX)
#define in_order(result, own, whole, after) (result)
#elif PRODUCT
real size_beside(total a, total b) {
    a.exponent -= b.exponent;
    return fabs(number_of(a));
}
total in_order(total result, total own, total whole, total after) {
    const real early = size_beside(own, whole), size = size_beside(result, after);
    if ((early <= fabs(whole.value) && size > fabs(after.value)) || (early >= fabs(whole.value) && size < fabs(after.value))) {
        result.value = copysign(after.value, result.value);
        result.exponent = after.exponent;
    }
    return result;
}
#else
total in_order(total result, total own, total whole, total after) {
    return ((own <= whole) & (result > after)) | ((own >= whole) & (result < after)) ? after : result;
}
#endif

#if OF_TOTALS
typedef total element;
#define take(x) (x)
#define give(t) (t)
#else
typedef number element;
#define take total_of
#define give number_of
#endif

// A work-item takes RUN elements along the middle axis of [outer][length][inner].
kernel void scan_runs(long first_group, global element *dst, global const element *src, global total *totals,
                      global const total *scanned, long totalling, long length, long parts, long inner, long runs) {
    long run = first_group * get_local_size(0) + get_global_id(0);
    if (run >= runs) return;
    long column = run % inner, part = run / inner % parts, outer = run / inner / parts;
    long at = (outer * length + part * RUN) * inner + column;
    int count = min(length - part * RUN, (long)RUN);
    total before = total_of(NEUTRAL), sum = before, whole = before, after = before;
    if (!totalling && parts > 1) whole = totals[run], after = scanned[run];
    if (!totalling && part > 0) before = scanned[run - inner];
    for (int i = 0; i < count; i++, at += inner) {
        sum = combine(sum, take(src[at]));
        if (!totalling) dst[at] = give(parts > 1 ? in_order(combine(before, sum), sum, whole, after) : sum);
    }
    if (totalling) totals[run] = sum;
}

#if TILES
// A gap after each work-item's elements spreads the work-items over the banks of local memory.
#define SLOT(i) ((i) + (i) / ITEMS)

// A group takes as many whole rows as fit in a tile, and a work-item scans a row.
kernel void scan_short(long first_group, global element *dst, global const element *src, long size, long length) {
    local element tile[GROUP * (ITEMS + 1)];
    const uint id = get_local_id(0), width = length, room = GROUP * ITEMS / width * width;
    const long start = (first_group + get_group_id(0)) * room;
    const uint count = min(size - start, (long)room);
#pragma unroll 4
    for (uint i = id; i < count; i += GROUP) tile[SLOT(i)] = src[start + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint first = id * width; first < count; first += GROUP * width) {
        total sum = total_of(NEUTRAL);
        for (uint i = first; i < first + width; i++) {
            sum = combine(sum, take(tile[SLOT(i)]));
            tile[SLOT(i)] = give(sum);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = id; i < count; i += GROUP) dst[start + i] = tile[SLOT(i)];
}

// A group takes a tile of a row, ITEMS elements for each work-item.
kernel void scan_tiles(long first_group, global element *dst, global const element *src, global total *totals,
                      global const total *scanned, long totalling, long length, long parts) {
    local element tile[GROUP * (ITEMS + 1)];
    local total sums[GROUP];
    const uint id = get_local_id(0), size = get_local_size(0);
    const long group = first_group + get_group_id(0), row = group / parts, start = (group - row * parts) * size * ITEMS;
    const uint count = min(length - start, (long)size * ITEMS);
    src += row * length + start;
    dst += row * length + start;

    total before = total_of(NEUTRAL), sum = before, after = before;
    element own[ITEMS];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) own[i] = i * size + id < count ? src[i * size + id] : give(sum);
    if (!totalling && start > 0) before = scanned[group - 1];
    if (!totalling && parts > 1) after = scanned[group];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) tile[SLOT(i * size + id)] = own[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        own[i] = tile[id * (ITEMS + 1) + i];
        sum = combine(sum, take(own[i]));
    }

    // Sklansky's scan: the upper half of each block adds the total of the lower half, which keeps sums in order.
    const total own_total = sum;
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 1; step < size; step *= 2) {
        if (id & step) sums[id] = sum = combine(sums[(id & ~(step - 1)) - 1], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (!totalling) {
        const total tile_total = sums[size - 1];
        total running = total_of(NEUTRAL), earlier = running;
        if (id > 0) earlier = sums[id - 1];
        if (parts == 1) after = tile_total;
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            running = combine(running, take(own[i]));
            const total in_tile = in_order(combine(earlier, running), running, own_total, sum);
            tile[id * (ITEMS + 1) + i] = give(in_order(combine(before, in_tile), in_tile, tile_total, after));
        }
    } else if (id == size - 1) {
        totals[group] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (totalling) return;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        if (i * size + id < count) dst[i * size + id] = tile[SLOT(i * size + id)];
    }
}
#endif
