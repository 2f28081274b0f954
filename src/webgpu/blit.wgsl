// Copies rows of bytes between any offsets. Each step writes the part of one target word that lies in one row.

struct Blit {
    source_offset: u32,
    source_row_pitch: u32,
    source_slice_pitch: u32,
    // A source row repeats after this many bytes, which makes a copy a fill.
    source_period: u32,
    target_offset: u32,
    target_row_pitch: u32,
    target_slice_pitch: u32,
    row_bytes: u32,
    rows: u32,
    steps_per_row: u32,
    steps: u32,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(1) var<storage, read> source_words: array<u32>;
@group(0) @binding(2) var<storage, read_write> target_words: array<atomic<u32>>;

fn write_word(step: u32) {
    let row = step / blit.steps_per_row % blit.rows;
    let slice = step / blit.steps_per_row / blit.rows;
    let source_start = blit.source_offset + row * blit.source_row_pitch + slice * blit.source_slice_pitch;
    let target_start = blit.target_offset + row * blit.target_row_pitch + slice * blit.target_slice_pitch;
    let word = target_start / 4 + step % blit.steps_per_row;
    var bits = 0u;
    var mask = 0u;
    for (var lane = 0u; lane < 4; lane++) {
        // Before the row's start this wraps around to a large number.
        let column = word * 4 + lane - target_start;
        if column < blit.row_bytes {
            let address = source_start + column % blit.source_period;
            bits |= extractBits(source_words[address / 4], address % 4 * 8, 8) << (lane * 8);
            mask |= 0xffu << (lane * 8);
        }
    }
    if mask == 0xffffffff {
        atomicStore(&target_words[word], bits);
    } else if mask != 0 {
        // Another row may own the word's other bytes.
        atomicAnd(&target_words[word], ~mask);
        atomicOr(&target_words[word], bits);
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let step = id.y * groups.x * 64 + id.x;
    if step < blit.steps {
        write_word(step);
    }
}
