//! A kernel is refused if it relies on a memory order, and not if it only spells one.

use super::*;

/// The line of the refusal, if there is one. The body starts on line 2.
fn refusal(body: &str) -> Option<u32> {
    let source = format!(
        "kernel void k(global atomic_int *flag, global atomic_int *sum, global int *old, global int *data, \
         global int *out, int n) {{ int g = get_global_id(0), l = get_local_id(0);\n{body}\n}}"
    );
    let compilation = compile(&Input { options: "-cl-std=CL2.0", ..Input::new(&source) });
    let error = emit(&compilation, 0, &plain_launch(), &Capabilities::default()).err()?;
    let (line, message) = error.split_once(": ").unwrap();
    assert!(message.starts_with("WebGPU cannot keep this memory order"), "{message}");
    line.parse().ok()
}

#[test]
fn message_passing_and_locks_are_refused_at_the_release() {
    let kernels = [
        "if (g == 0) { *data = 42;\natomic_store_explicit(flag, 1, memory_order_release); }
        else if (atomic_load_explicit(flag, memory_order_acquire)) *out = *data;",
        "while (atomic_exchange(flag, 1)); data[g % 4]++;\natomic_store(flag, 0);",
        "for (bool done = false; !done;) { int free = 0; if (atomic_compare_exchange_strong(flag, &free, 1)) { \
         data[0] = data[1] = g;\natomic_store(flag, 0); done = true; } }",
        "while (atomic_cmpxchg(old, 0, 1)); data[g]++;\nmem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(old, 0);",
        "volatile global int *ready = old; if (g == 0) { *data = 42;\nmem_fence(CLK_GLOBAL_MEM_FENCE); *ready = 1; }
        else { while (!*ready); out[g] = *data; }",
        "local int last; if (l == 0) { data[get_group_id(0)] = g;\nmem_fence(CLK_GLOBAL_MEM_FENCE);
        last = atomic_inc(old) == n - 1; } barrier(CLK_LOCAL_MEM_FENCE);
        if (last) for (int i = l; i < n; i += 64) out[l] += ((volatile global int *)data)[i];",
        "atomic_fetch_add(sum, g);\nif (atomic_fetch_add(flag, 1) == n - 1) *out = atomic_load(sum);",
        "for (int node = g + n; node > 1; node /= 2) { data[node] = data[2 * node] + data[2 * node + 1];
        if (!atomic_fetch_add(flag + node / 2, 1)) return; }",
        "local atomic_int lock; local int total; if (l == 0) { atomic_init(&lock, 0); total = 0; } \
         barrier(CLK_LOCAL_MEM_FENCE); while (atomic_exchange(&lock, 1)); total++;\natomic_store(&lock, 0);
        barrier(CLK_LOCAL_MEM_FENCE); out[g] = total;",
        "atomic_store(flag + g % 2, 1);\nout[g] = atomic_load(flag + 1 - g % 2);",
        "if (g) { atomic_store(sum, 1);\natomic_store(flag, 1); } else { out[0] = atomic_load(flag); out[1] = atomic_load(sum); }",
    ];
    for body in kernels {
        assert_eq!(refusal(body), Some(3), "{body}");
    }
}

#[test]
fn counters_and_histograms_are_translated() {
    let kernels = [
        "atomic_fetch_add(sum, data[g]); atomic_fetch_max(flag, g);",
        "for (int i = g; i < n; i += 64) atomic_fetch_add(sum + data[i], 1);",
        "for (int i = g; i < n; i += 64) if (data[i]) out[atomic_fetch_add(sum, 1)] = i;",
        "for (int i = g; i < n; i += 64) { if (data[i]) out[atomic_fetch_add(sum, 1)] = i; \
         else out[n - atomic_fetch_add(sum + 1, 1)] = i; }",
        "for (int i; (i = atomic_fetch_add(flag, 1)) < n;) data[i] *= 2;",
        "data[g] *= 2; if (atomic_fetch_add(flag, 1) < n) data[g] += 1;",
        "if (atomic_load(flag)) return; data[g] *= 2; if (data[g] == n) atomic_store(flag, 1);",
        "atomic_store(sum + g, g); out[g] = atomic_load(sum + g);",
        "local atomic_int bins[256]; for (int i = 0; i < 4; i++) atomic_store(bins + l + 64 * i, 0);
        barrier(CLK_LOCAL_MEM_FENCE); atomic_fetch_add(bins + data[g], 1); barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 4; i++) { int c = atomic_load(bins + l + 64 * i); if (c) atomic_fetch_add(sum + l + 64 * i, c); }",
        "for (int i = g; i < n; i += 64) for (int j = 0; j < 3; j++) {
            global atomic_float *p = (global atomic_float *)sum + data[i] + j; float seen = atomic_load(p);
            while (!atomic_compare_exchange_weak(p, &seen, seen + i)); }",
        "for (int i = g; i < n; i++) { int empty = 0; if (atomic_compare_exchange_strong(flag + i, &empty, g)) { out[i] = g; break; } }",
        "volatile local int t[64]; t[l] = data[g];
        for (int d = 32; d; d /= 2) { mem_fence(CLK_LOCAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE);
            if (l < d && t[l] < t[l + d]) t[l] = t[l + d]; }
        mem_fence(CLK_GLOBAL_MEM_FENCE); if (l == 0) atomic_max(old, t[0]);",
        "data[g] = g; mem_fence(CLK_GLOBAL_MEM_FENCE); barrier(CLK_GLOBAL_MEM_FENCE); out[atomic_inc(old)] = data[g ^ 1];",
        "if (atomic_fetch_add(sum, 1) < n) printf(\"%d\", g); printf(\"%d\", l);",
    ];
    for body in kernels {
        assert_eq!(refusal(body), None, "{body}");
    }
}
