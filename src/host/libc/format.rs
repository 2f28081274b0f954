//! `printf`'s formatting, of a format and arguments that are in the program's memory.

use clscope::compiler::builtins::{FormatArguments, MAX_PRINTF_TEXT_BYTES, format_arguments};
use clscope::compiler::ir::Type;

use crate::memory::{Access, Memory};
use crate::stop::Stop;

/// A `va_list`: each argument has a slot of eight bytes.
struct Slots<'a> {
    memory: &'a mut Memory,
    next: u64,
    last_number: [u64; 1],
    /// The first access that failed.
    stop: Option<Stop>,
}

pub fn format(memory: &mut Memory, format: u64, slots: u64) -> Result<Vec<u8>, Stop> {
    let format = memory.c_string(format, u64::MAX)?.to_vec();
    let mut slots = Slots { memory, next: slots, last_number: [0], stop: None };
    let text = format_arguments(&format, &mut slots);
    match slots.stop {
        Some(stop) => Err(stop),
        None if text.len() > MAX_PRINTF_TEXT_BYTES => {
            Err(Stop::limit(format!("one call formats more than {} MiB of text", MAX_PRINTF_TEXT_BYTES >> 20)))
        }
        None => Ok(text),
    }
}

impl Slots<'_> {
    fn take(&mut self) -> Option<u64> {
        let slot = self.memory.load(self.next, 8, Access::Move);
        self.next = self.next.wrapping_add(8);
        slot.map_err(|stop| self.stop.get_or_insert(stop)).ok()
    }
}

impl FormatArguments for Slots<'_> {
    fn number(&mut self, expected: Type) -> Option<(Type, &[u64])> {
        self.last_number = [self.take()?];
        Some((expected, &self.last_number))
    }

    fn text(&mut self, most: usize) -> Option<&[u8]> {
        match self.take()? {
            0 => Some(b"(null)"),
            address => self.memory.c_string(address, most as u64).map_err(|stop| self.stop.get_or_insert(stop)).ok(),
        }
    }

    fn null_pointer(&self) -> Option<&'static str> {
        Some("(nil)")
    }
}
