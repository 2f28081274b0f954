//! The pointers that stand for handles.
//!
//! The ICD loader follows each pointer to its dispatch table before it calls us, even a stale pointer. So the pointers
//! lead to cells that are never freed, and a cell is reused only long after its object is gone.

use std::collections::VecDeque;

use opencl_sys::cl_icd::cl_icd_dispatch;
use rustc_hash::FxHashMap;

use super::c::Pointer;
use super::dispatch::DISPATCH;
use clscope::cl::Handle;

/// How many other objects must be destroyed before a stale pointer can name a new one.
const QUARANTINE: usize = 1 << 16;

#[derive(Default)]
pub struct Handles {
    by_address: FxHashMap<usize, Handle>,
    by_handle: FxHashMap<Handle, usize>,
    unused: VecDeque<usize>,
}

impl Handles {
    pub fn add(&mut self, handle: Handle) -> Pointer {
        let reused = if self.unused.len() > QUARANTINE { self.unused.pop_front() } else { None };
        let address = reused.unwrap_or_else(|| Box::<&cl_icd_dispatch>::into_raw(Box::new(&*DISPATCH)) as usize);
        self.by_address.insert(address, handle);
        self.by_handle.insert(handle, address);
        address as Pointer
    }

    pub fn remove(&mut self, handle: Handle) {
        if let Some(address) = self.by_handle.remove(&handle) {
            self.by_address.remove(&address);
            self.unused.push_back(address);
        }
    }

    /// An unknown pointer gives a handle that the runtime refuses.
    pub fn get<H: From<Handle>>(&self, pointer: Pointer) -> H {
        self.by_address.get(&(pointer as usize)).copied().unwrap_or_default().into()
    }

    pub fn optional<H: From<Handle>>(&self, pointer: Pointer) -> Option<H> {
        (!pointer.is_null()).then(|| self.get(pointer))
    }

    pub fn all<H: From<Handle>>(&self, pointers: &[Pointer]) -> Vec<H> {
        pointers.iter().map(|pointer| self.get(*pointer)).collect()
    }

    pub fn pointer(&self, handle: impl Into<Handle>) -> Pointer {
        self.by_handle.get(&handle.into()).copied().unwrap_or(0) as Pointer
    }
}
