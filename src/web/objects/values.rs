//! JavaScript's numbers and arrays as the runtime's handles, sizes and host memory.

use js_sys::Uint8Array;

use crate::runtime::handle;
use clscope::cl::{Handle, HostBytes, HostMemory, Result, error};

pub fn handles<H: From<Handle>>(numbers: &[f64]) -> Vec<H> {
    numbers.iter().copied().map(handle).collect()
}

/// A size, an offset, a constant or flags. `what` names it in the error.
pub fn whole<T: TryFrom<u64>>(number: f64, what: &str) -> Result<T> {
    let is_whole = number.fract() == 0.0 && (0.0..=js_sys::Number::MAX_SAFE_INTEGER).contains(&number);
    let converted = T::try_from(number as u64).ok().filter(|_| is_whole);
    converted.ok_or_else(|| {
        error!(INVALID_VALUE, "{what} must be a whole number, 0 or more, that fits its C type, not {number}")
    })
}

pub fn wholes(numbers: &[f64], what: &str) -> Result<Vec<u64>> {
    numbers.iter().map(|number| whole(*number, what)).collect()
}

/// An origin or a region, whose missing dimensions are `rest`.
pub fn triple(numbers: &[f64], rest: u64, what: &str) -> Result<[u64; 3]> {
    match wholes(numbers, what)?[..] {
        [x] => Ok([x, rest, rest]),
        [x, y] => Ok([x, y, rest]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(error!(INVALID_VALUE, "{what} must be an array of 1, 2 or 3 numbers")),
    }
}

pub fn status(number: f64) -> Result<i32> {
    let status = number as i32;
    if f64::from(status) == number {
        Ok(status)
    } else {
        Err(error!(INVALID_VALUE, "{number} is not the status of an event"))
    }
}

/// The application's array. Its size is 0 once it is detached.
pub struct View(pub Uint8Array);

impl View {
    fn part(&self, offset: u64, length: usize) -> Uint8Array {
        self.0.subarray(offset as u32, offset as u32 + length as u32)
    }
}

impl HostBytes for View {
    fn size(&self) -> u64 {
        self.0.length().into()
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        self.part(offset, into.len()).copy_to(into);
    }
}

impl HostMemory for View {
    fn write(&mut self, offset: u64, from: &[u8]) {
        self.part(offset, from.len()).copy_from(from);
    }
}
