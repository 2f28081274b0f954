//! Device addresses, by which CUDA's pointers name the bytes of buffers. A buffer has none until it is given or asked for
//! one.

use super::Runtime;
use crate::error::Result;
use crate::handle::{Context, Kind, Memory};
use crate::require;
use clscope_backend::{CHOSEN_ADDRESSES, DEVICE_ADDRESSES};

/// As `cudaMalloc` promises.
const ALIGNMENT: u64 = 256;
/// Between the buffers whose addresses we choose, so that a stray pointer does not land in the next.
const GAP: u64 = 16 << 20;
/// A pointer argument that is closer than this to a buffer belongs to it.
const NEAR: u64 = 64 << 10;

impl Runtime {
    /// Gives a buffer the address that the caller has chosen. Findings call it `name` if they reach it by that address.
    pub fn set_buffer_address(&mut self, buffer: Memory, address: u64, name: &str) -> Result<()> {
        let object = self.objects.buffer(buffer)?;
        let (context, end) = (object.context, address.saturating_add(object.size));
        require!(object.parent.is_none() && object.address.is_none(), INVALID_MEM_OBJECT, "it has an address already");
        let is_in_range = address >= DEVICE_ADDRESSES.start && end <= DEVICE_ADDRESSES.end;
        require!(is_in_range && address.is_multiple_of(ALIGNMENT), INVALID_VALUE, "{address:#x} is no device address");
        while let Some((&start, &(other, _))) = self.objects[context].addresses.range(..end).next_back() {
            if let Ok(other) = self.objects.get(other) {
                require!(start + other.size <= address, INVALID_VALUE, "another buffer is at {address:#x}");
                break;
            }
            self.objects[context].addresses.remove(&start);
        }
        self.objects[buffer].address = Some(address);
        self.objects[context].addresses.insert(address, (buffer, name.to_owned()));
        Ok(())
    }

    /// A buffer's address, which is chosen now if it has none. See [`Self::set_buffer_address`] for `name`.
    pub fn buffer_address(&mut self, buffer: Memory, name: &str) -> Result<u64> {
        let object = self.objects.buffer(buffer)?;
        let (whole, offset) = (object.parent.unwrap_or(buffer), object.offset);
        if let Some(address) = self.objects[whole].address {
            return Ok(address + offset);
        }
        let (context, size) = (object.context, self.objects[whole].size);
        self.forget_last_released(context);
        let last = self.objects[context].addresses.range(CHOSEN_ADDRESSES..).next_back();
        let end = last.map_or(CHOSEN_ADDRESSES, |(start, (last, _))| start + self.objects[*last].size);
        let address = (end + GAP).next_multiple_of(ALIGNMENT);
        require!(address + size <= DEVICE_ADDRESSES.end, OUT_OF_RESOURCES, "no device address is left");
        self.objects[whole].address = Some(address);
        self.objects[context].addresses.insert(address, (whole, name.to_owned()));
        Ok(address + offset)
    }

    fn forget_last_released(&mut self, context: Context) {
        while let Some((_, &(last, _))) = self.objects[context].addresses.last_key_value()
            && self.objects.find(last).is_none()
        {
            self.objects[context].addresses.pop_last();
        }
    }

    /// The buffer that an address is in or near, and the offset from its start. A kernel may be given `data - 1`.
    pub(super) fn buffer_near(&self, context: Context, address: u64) -> Option<(Memory, i64)> {
        let addresses = &self.objects[context].addresses;
        let alive = |(&start, &(buffer, _)): (&u64, &(Memory, String))| {
            let end = start + self.objects.get(buffer).ok()?.size;
            Some((start.saturating_sub(address).max(address.saturating_sub(end)), buffer, start))
        };
        let above = addresses.range(address..address.saturating_add(NEAR)).find_map(alive);
        let below = addresses.range(..address).rev().find_map(alive);
        let (distance, buffer, start) = above.into_iter().chain(below).min_by_key(|&(distance, ..)| distance)?;
        (distance < NEAR).then_some((buffer, address.wrapping_sub(start) as i64))
    }

    /// Every buffer that has an address, with its name.
    pub(super) fn addressed_buffers(&self, context: Context) -> impl Iterator<Item = &(Memory, String)> {
        self.objects[context].addresses.values().filter(|(buffer, _)| self.check(Kind::Memory, buffer.0).is_ok())
    }
}
