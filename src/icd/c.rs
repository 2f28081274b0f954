//! C's pointers, lists and strings as Rust values.

use std::ffi::{CStr, c_char, c_void};

use clscope::cl::{HostBytes, HostMemory, Result, error, require};

/// Any OpenCL handle, as C has it.
pub type Pointer = *mut c_void;

/// Stores through an optional output parameter.
pub unsafe fn put<T>(output: *mut T, value: T) {
    if !output.is_null() {
        output.write(value);
    }
}

pub unsafe fn required<'a, T>(pointer: *const T, what: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| error!(INVALID_VALUE, "{what} is NULL"))
}

/// A list is null exactly when its count is 0.
pub unsafe fn list<'a, T>(items: *const T, count: u32, what: &str) -> Result<&'a [T]> {
    require!(items.is_null() == (count == 0), INVALID_VALUE, "{what} must be NULL exactly when its count is 0");
    Ok(if count == 0 { &[] } else { std::slice::from_raw_parts(items, count as usize) })
}

/// The output of a call such as `clGetDeviceIDs`: as many items as fit, and the number of all.
pub unsafe fn put_list<T>(items: Vec<T>, room: u32, output: *mut T, count: *mut u32) -> Result<()> {
    require!(room > 0 || output.is_null(), INVALID_VALUE, "the output has room for no entries");
    put(count, items.len() as u32);
    if !output.is_null() {
        items.into_iter().take(room as usize).enumerate().for_each(|(index, item)| output.add(index).write(item));
    }
    Ok(())
}

/// Empty for a null pointer.
pub unsafe fn text(string: *const c_char) -> String {
    if string.is_null() { String::new() } else { CStr::from_ptr(string).to_string_lossy().into_owned() }
}

pub unsafe fn triple(sizes: *const usize, what: &str) -> Result<[u64; 3]> {
    Ok(required(sizes.cast::<[usize; 3]>(), what)?.map(|size| size as u64))
}

/// Names and values, up to a name of 0. `None` for a null pointer.
pub unsafe fn properties<T: Copy>(mut next: *const T, widen: fn(T) -> u64) -> Option<Vec<(u64, u64)>> {
    let mut pairs = Vec::new();
    while widen(*next.as_ref()?) != 0 {
        pairs.push((widen(*next), widen(*next.add(1))));
        next = next.add(2);
    }
    Some(pairs)
}

/// The application's memory, whose end only it knows. A null pointer has no bytes.
#[derive(Clone, Copy)]
pub struct Address(pub usize);

impl HostBytes for Address {
    fn size(&self) -> u64 {
        if self.0 == 0 { 0 } else { u64::MAX }
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        // SAFETY: the application keeps a command's memory valid until the command ends.
        unsafe { into.as_mut_ptr().copy_from_nonoverlapping((self.0 + offset as usize) as *const u8, into.len()) }
    }
}

impl HostMemory for Address {
    fn write(&mut self, offset: u64, from: &[u8]) {
        // SAFETY: as for `read`.
        unsafe { from.as_ptr().copy_to_nonoverlapping((self.0 + offset as usize) as *mut u8, from.len()) }
    }
}
