//! The modules' allocator: talc, which is smaller and quicker than the standard one, with three additions.
//!
//! - Small blocks that are freed wait in a list for their size, since a compiler soon wants the same sizes again.
//! - Memory grows in large steps. A JavaScript engine takes so long over each growth that growing by single pages would
//!   be half the time of inspecting a large source.
//! - The last block of the heap grows where it is. Memory cannot shrink, so moving it would leave a hole.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::memory_size;
use std::cell::UnsafeCell;
use std::ptr::{NonNull, null_mut};

use talc::base::{CHUNK_UNIT, Talc};
use talc::source::Source;
use talc::wasm::{WasmBinning, WasmGrowAndExtend};

const PAGE_BYTES: usize = 1 << 16;
/// Whenever memory has to grow, it grows by a further eighth of its size, up to this.
const MAX_SPARE_BYTES: usize = 8 << 20;
/// talc keeps a tag after each block, and rounds the two up to a multiple of [`CHUNK_UNIT`].
const TAG_BYTES: usize = size_of::<usize>();
/// Blocks of up to this many units are small.
const SMALL_CLASSES: usize = 32;
/// More free small blocks than this go back to talc. Scattered over a large heap, they would miss the processor's cache.
const MAX_FREE_BLOCKS: usize = 8192;

struct Heap {
    talc: Talc<WasmGrowAndExtend, WasmBinning>,
    /// By class, a free block or null. Each free block starts with a pointer to the next.
    free: [*mut u8; SMALL_CLASSES],
    free_count: usize,
}

/// The class of a small block, which is its number of units less one. That of any other is out of range.
#[inline(always)]
fn class_of(size: usize, align: usize) -> usize {
    if align <= CHUNK_UNIT { (size + TAG_BYTES - 1) / CHUNK_UNIT } else { SMALL_CLASSES }
}

/// What talc is told of each block of a class.
fn layout_of(class: usize) -> Layout {
    // SAFETY: the unit is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked((class + 1) * CHUNK_UNIT - TAG_BYTES, CHUNK_UNIT) }
}

impl Heap {
    /// Null if there is no more memory.
    #[inline(never)]
    unsafe fn allocate(&mut self, layout: Layout) -> *mut u8 {
        loop {
            match unsafe { self.talc.try_allocate(layout) } {
                Some(block) => return block.as_ptr(),
                None if self.make_room(layout.size()) => {}
                None => return null_mut(),
            }
        }
    }

    /// Gives talc the free small blocks, so that they can merge, or if there are none, at least `bytes` of new memory.
    #[cold]
    fn make_room(&mut self, bytes: usize) -> bool {
        if self.free_count > 0 {
            self.return_free_blocks();
            return true;
        }
        let spare = (memory_size::<0>() * (PAGE_BYTES / 8)).min(MAX_SPARE_BYTES);
        self.grow(bytes + spare) || self.grow(bytes)
    }

    #[cold]
    fn return_free_blocks(&mut self) {
        for class in 0..SMALL_CLASSES {
            while let Some(block) = self.take_free(class) {
                // SAFETY: the block is free, and talc gave it out with this layout.
                unsafe { self.talc.deallocate(block.as_ptr(), layout_of(class)) };
            }
        }
    }

    fn grow(&mut self, bytes: usize) -> bool {
        Layout::from_size_align(bytes, 1).is_ok_and(|layout| WasmGrowAndExtend::acquire(&mut self.talc, layout).is_ok())
    }

    #[inline(always)]
    fn take_free(&mut self, class: usize) -> Option<NonNull<u8>> {
        let block = NonNull::new(self.free[class])?;
        // SAFETY: `dealloc` wrote this link.
        self.free[class] = unsafe { block.cast().read() };
        self.free_count -= 1;
        Some(block)
    }

    /// Tries to give a large block another large size without moving it.
    unsafe fn resize(&mut self, block: *mut u8, layout: Layout, size: usize) -> bool {
        while !unsafe { self.talc.try_realloc_in_place(block, layout, size) } {
            let end = std::ptr::with_exposed_provenance_mut(memory_size::<0>().wrapping_mul(PAGE_BYTES));
            // SAFETY: only talc grows the memory, so its heap ends where the memory does.
            let used = NonNull::new(end).map_or(0, |end| unsafe { self.talc.reserved(end) }.up_to.addr().get());
            let is_last = used.wrapping_sub(block.addr() + layout.size()) < CHUNK_UNIT + TAG_BYTES;
            if !is_last || !self.make_room(size - (end.addr() - block.addr()).min(size)) {
                return false;
            }
        }
        true
    }
}

struct Allocator(UnsafeCell<Heap>);

// SAFETY: the modules are built without threads.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Allocator {}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator(UnsafeCell::new(Heap {
    talc: Talc::new(WasmGrowAndExtend::new()),
    free: [null_mut(); SMALL_CLASSES],
    free_count: 0,
}));

// To free or resize a block, talc reads the tags beside it. Where that is inlined beside the block's allocation, LLVM
// takes the read to be out of bounds, and drops it.
//
// SAFETY: talc is told one layout for a block throughout its life, and no method of `Heap` calls the allocator.
unsafe impl GlobalAlloc for Allocator {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let heap = unsafe { &mut *self.0.get() };
        match class_of(layout.size(), layout.align()) {
            class @ ..SMALL_CLASSES => match heap.take_free(class) {
                Some(block) => block.as_ptr(),
                None => unsafe { heap.allocate(layout_of(class)) },
            },
            _ => unsafe { heap.allocate(layout) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let heap = unsafe { &mut *self.0.get() };
        match class_of(layout.size(), layout.align()) {
            class @ ..SMALL_CLASSES => {
                unsafe { block.cast::<*mut u8>().write(heap.free[class]) };
                heap.free[class] = block;
                heap.free_count += 1;
                if heap.free_count > MAX_FREE_BLOCKS {
                    heap.return_free_blocks();
                }
            }
            _ => unsafe { heap.talc.deallocate(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let (old, new) = (class_of(layout.size(), layout.align()), class_of(size, layout.align()));
        unsafe {
            let stays =
                if old.min(new) < SMALL_CLASSES { old == new } else { (*self.0.get()).resize(block, layout, size) };
            if stays {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
