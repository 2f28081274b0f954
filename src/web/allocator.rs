//! Grows wasm's memory in steps that are a share of its size.
//!
//! An allocator asks for only the pages that it needs. A JavaScript engine takes so long over each growth that
//! growing would be half the time of inspecting a large source.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::memory_size;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

const PAGE_BYTES: usize = 1 << 16;
/// Whenever memory has to grow, it grows by a further eighth of its size.
const SPARE_SHARE: usize = 8;

/// Smaller and quicker than the standard allocator.
static HEAP: WasmDynamicTalc = new_wasm_dynamic_allocator();

struct GrowAhead;

#[global_allocator]
static ALLOCATOR: GrowAhead = GrowAhead;

fn with_spare(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() != pages {
        add_spare(pages / SPARE_SHARE + 1);
    }
    block
}

/// Grows memory by allocating a block and freeing it. Wasm's memory cannot shrink, so the allocator keeps the room.
#[cold]
fn add_spare(pages: usize) {
    let Ok(layout) = Layout::array::<u8>(pages * PAGE_BYTES) else { return };
    // SAFETY: the size is not zero, and the block is freed with its own layout.
    unsafe {
        let spare = HEAP.alloc(layout);
        if !spare.is_null() {
            HEAP.dealloc(spare, layout);
        }
    }
}

// `realloc` and `dealloc` read a tag that lies beside the block. Where they are inlined beside the block's allocation,
// LLVM takes that read to be out of bounds, and drops it.
//
// SAFETY: each call goes to `HEAP` with its arguments unchanged.
unsafe impl GlobalAlloc for GrowAhead {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_spare(|| unsafe { HEAP.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_spare(|| unsafe { HEAP.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { HEAP.dealloc(block, layout) }
    }
}
