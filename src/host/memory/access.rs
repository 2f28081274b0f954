//! Reading and writing, and what happens when an access is wrong. One that Linux would end with a signal ends the
//! program. One that Linux would most likely let pass is recorded as a mistake, and the program goes on.

use std::ops::Range;

use super::{BlockId, Kind, Memory, OFFSET_BITS};
use crate::stop::{Attempt, Signal, Stop};
use clscope::backend::FindingKind;

/// A page. An access this near to a block seldom leaves the memory that a Linux process has.
const NEAR_BYTES: u64 = 4096;
/// Linux maps nothing this low, so such an address is null plus an index.
const NULL_BYTES: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A read whose value matters.
    Use,
    /// A read whose value is only copied, so that it may be unwritten, like a struct's padding.
    Move,
    Write,
}

impl Access {
    fn verb(self) -> &'static str {
        if self == Access::Write { "writes" } else { "reads" }
    }
}

#[inline(always)]
fn split(address: u64) -> (usize, usize) {
    ((address >> OFFSET_BITS) as usize, address as u32 as usize)
}

/// The bytes from `address` to the end of its block, if that block is open.
#[inline(always)]
pub fn open_bytes(open: &mut [Vec<u8>], address: u64) -> Option<&mut [u8]> {
    let (number, offset) = split(address);
    open.get_mut(number)?.get_mut(offset..)
}

/// Copies within or between open blocks. `None` if it cannot, and then nothing has changed.
pub fn copy_open(open: &mut [Vec<u8>], to: u64, from: u64, length: usize) -> Option<()> {
    open_bytes(open, to)?.get(..length)?;
    open_bytes(open, from)?.get(..length)?;
    let ((target, to), (source, from)) = (split(to), split(from));
    match open.get_disjoint_mut([target, source]) {
        Ok([target, source]) => target[to..][..length].copy_from_slice(&source[from..][..length]),
        Err(_) => open[target].copy_within(from..from + length, to),
    }
    Some(())
}

impl Memory {
    /// The `length` bytes at `address`. After a write, they count as written.
    pub fn view(&mut self, address: u64, length: u64, access: Access) -> Attempt<&mut [u8]> {
        if length == 0 {
            return Ok(&mut []);
        }
        let (number, offset) = split(address);
        let is_open = open_bytes(&mut self.open, address).is_some_and(|bytes| length <= bytes.len() as u64);
        let place = match is_open {
            true => Some((BlockId(number), offset..offset + length as usize)),
            false => self.examine(address, length, access)?,
        };
        self.traffic += length;
        Ok(match place {
            Some((id, range)) => &mut self.bytes(id)[range],
            None => {
                self.spare = vec![0; length as usize];
                &mut self.spare
            }
        })
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Attempt<()> {
        self.view(address, bytes.len() as u64, Access::Write)?.copy_from_slice(bytes);
        Ok(())
    }

    /// An integer or a float of up to 8 bytes, zero-extended.
    pub fn load(&mut self, address: u64, length: u64, access: Access) -> Attempt<u64> {
        let mut bits = [0; 8];
        bits[..length as usize].copy_from_slice(self.view(address, length, access)?);
        Ok(u64::from_le_bytes(bits))
    }

    pub fn store(&mut self, address: u64, length: usize, bits: u64) -> Attempt<()> {
        self.write(address, &bits.to_le_bytes()[..length])
    }

    /// An array or a struct of 64-bit numbers.
    pub fn words<const COUNT: usize>(&mut self, address: u64) -> Attempt<[u64; COUNT]> {
        let (words, _) = self.view(address, 8 * COUNT as u64, Access::Move)?.as_chunks();
        Ok(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    /// `strnlen`.
    pub fn string_length(&mut self, address: u64, limit: u64) -> Attempt<u64> {
        let open = open_bytes(&mut self.open, address).unwrap_or_default();
        let mut length =
            open.iter().take(limit.try_into().unwrap_or(usize::MAX)).take_while(|&&byte| byte != 0).count() as u64;
        self.traffic += length;
        while length < limit && self.load(address.wrapping_add(length), 1, Access::Use)? != 0 {
            length += 1;
        }
        Ok(length)
    }

    /// The bytes before the first zero, or the first `limit`.
    pub fn c_string(&mut self, address: u64, limit: u64) -> Attempt<&[u8]> {
        let length = self.string_length(address, limit)?;
        Ok(self.view(address, length, Access::Move)?)
    }

    /// `memmove`. Unwritten bytes stay so in the copy.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Attempt<()> {
        if usize::try_from(length).is_ok_and(|length| copy_open(&mut self.open, to, from, length).is_some()) {
            self.traffic += length;
            return Ok(());
        }
        let bytes = self.view(from, length, Access::Move)?.to_vec();
        let marks = self.unwritten(from, length);
        self.write(to, &bytes)?;
        self.set_unwritten(to, marks.as_deref());
        Ok(())
    }

    /// A mark for each of these bytes, unless all have been written.
    pub fn unwritten(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let block = &self[self.find(address)?];
        block.guard.as_ref()?.unwritten.within(block.range(address, length)?).map(<[u8]>::to_vec)
    }

    /// Gives bytes that have just been written the marks of those that they are copies of.
    pub fn set_unwritten(&mut self, address: u64, marks: Option<&[u8]>) {
        // The stack is one static block, which would be slow for good.
        if let Some((marks, id)) = marks.zip(self.find(address))
            && self[id].kind != Kind::Static
            && self[id].freed_at.is_none()
            && let Some(range) = self[id].range(address, marks.len() as u64)
        {
            self.with_guard(id, |guard| guard.unwritten.set(range.start, marks, guard.bytes.len()));
        }
    }

    /// Where the bytes of an access that missed are. `None` if they are nowhere, and the program goes on.
    fn examine(&mut self, address: u64, length: u64, access: Access) -> Attempt<Option<(BlockId, Range<usize>)>> {
        let verb = access.verb();
        let Some(id) = self.find(address) else {
            let message = match address < NULL_BYTES {
                true => format!("the host {verb} through a null pointer"),
                false => format!("the host {verb} at {address:#x}, where the program has no memory"),
            };
            return Err(Stop::crash(Signal::Segmentation, Some(FindingKind::OutOfBounds), message, Vec::new()));
        };
        let block = &self.blocks[id.0];
        let crash = |kind, message| Err(Stop::crash(Signal::Segmentation, Some(kind), message, block.history()));
        if block.kind == Kind::Device {
            let advice =
                if access == Access::Write { "fill host memory, and copy that" } else { "copy it to the host" };
            let message =
                format!("the host {verb} {}, which is device memory: {advice} with `cudaMemcpy`", block.title());
            return crash(FindingKind::InvalidPointer, message);
        }
        let offset = address.wrapping_sub(block.address) as i64;
        let is_near = length <= block.size + NEAR_BYTES
            && (-(NEAR_BYTES as i64)..=(block.size + NEAR_BYTES - length) as i64).contains(&offset);
        if block.freed_at.is_some() {
            let end = if block.kind == Kind::Local { "its function has returned" } else { "it is freed" };
            let describe = || format!("the host {verb} {} after {end}", block.title());
            if block.kind.is_shared() || !is_near {
                return crash(FindingKind::UseAfterFree, describe());
            }
            self.mistakes.add(FindingKind::UseAfterFree, || (describe(), block.history()));
            return Ok(None);
        }
        if let Some(range) = block.range(address, length) {
            return self.pass_guard(id, range.clone(), access).map(|()| Some((id, range)));
        }
        let describe = || {
            let (last, title) = (i128::from(offset) + i128::from(length) - 1, block.title());
            format!("the host {verb} bytes {offset} to {last} of {title}, which has {}", block.size)
        };
        if !is_near {
            return crash(FindingKind::OutOfBounds, describe());
        }
        self.mistakes.add(FindingKind::OutOfBounds, || (describe(), block.history()));
        if offset < 0 || block.kind.is_shared() {
            return Ok(None);
        }
        // What is written just past the end reads back on Linux, so the block grows.
        let (size, range) = (block.size as usize, offset as usize..offset as usize + length as usize);
        let bytes = self.bytes(id);
        bytes.reserve_exact(size + NEAR_BYTES as usize - bytes.len());
        bytes.resize(bytes.len().max(range.end), 0);
        self.pass_guard(id, range.start.min(size)..size, access).map(|()| Some((id, range)))
    }

    fn pass_guard(&mut self, id: BlockId, range: Range<usize>, access: Access) -> Attempt<()> {
        let block = &self.blocks[id.0];
        let Some(guard) = &block.guard else { return Ok(()) };
        if guard.is_stale {
            return Err(Stop::Fetch(id));
        }
        let mut hazards =
            guard.hazards.iter().filter(|hazard| !self.ignores_hazards && (hazard.writes || access == Access::Write));
        if let Some(hazard) = hazards.find(|hazard| hazard.range.start < range.end && range.start < hazard.range.end) {
            self.mistakes.add(FindingKind::Unawaited, || {
                let (verb, title, command) = (access.verb(), block.title(), hazard.command);
                let action = if hazard.writes { "writing" } else { "reading" };
                let message = format!(
                    "the host {verb} {title} while {command} may still be {action} it: wait first, as with \
                     `cudaDeviceSynchronize`"
                );
                (message, vec![(hazard.span, "this call returns before its work is done".to_owned())])
            });
        }
        if access == Access::Write {
            self.with_guard(id, |guard| guard.unwritten.clear(range));
        } else if access == Access::Use
            && guard.unwritten.within(range.clone()).is_some_and(|marks| !marks.contains(&0))
        {
            self.mistakes.add(FindingKind::Uninitialized, || {
                let (start, title) = (range.start, block.title());
                let message = format!(
                    "the host uses byte {start} of {title}, which has no value yet: nothing has written it, or the \
                     memory that it was copied from"
                );
                (message, block.history())
            });
            // Later uses of the same bytes would only repeat it.
            self.with_guard(id, |guard| guard.unwritten.clear(range));
        }
        Ok(())
    }
}
