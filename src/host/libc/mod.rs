//! The functions of the C library that are native: those that reach the heap, the console, the files or the clock, and
//! those that would be slow or inexact if they were interpreted. `library/c/primitives.h` declares them.
//!
//! A call that fails to reach memory may be run again, so each uses memory before it changes anything else.

mod files;
mod format;
pub mod math;
mod number;
mod random;

use std::collections::BTreeMap;

use self::files::Files;
use self::random::Random;
use crate::clock::Clock;
use crate::console::{Console, Output};
use crate::machine::Arguments;
use crate::memory::{Access, Kind, Memory};
use crate::stop::{Attempt, Signal, Stop};
use clscope::backend::FindingKind;
use clscope::compiler::diagnostic::{Diagnostic, Severity};

pub type Primitive = fn(&mut Process, &mut Memory, &Arguments) -> Attempt<u64>;

/// What an operating system and its C library keep for a program.
pub struct Process {
    pub console: Console,
    pub files: Files,
    pub clock: Clock,
    /// The nanoseconds from 1970 to the program's start.
    start_time: u64,
    random: Random,
    clock_readings: u32,
}

impl Process {
    pub fn new(files: BTreeMap<String, Vec<u8>>, start_time: u64) -> Self {
        let (console, clock) = Default::default();
        Self { console, files: Files::new(files), clock, start_time, random: Random::new(1), clock_readings: 0 }
    }

    /// One reading is a seed or a date. A second is likely to end a timing, whose origin the user should know.
    fn read_clock(&mut self, memory: &mut Memory) -> u64 {
        self.clock_readings = self.clock_readings.saturating_add(1);
        if self.clock_readings == 2 {
            let message = "the host's clock is modelled: it counts the host's operations at a typical speed, and its \
                           waits for the device";
            memory.mistakes.remark(Diagnostic::new(Severity::Note, memory.mistakes.here, message));
        }
        self.clock.now() as u64
    }

    /// Gives the number of bytes, or a negated `errno`.
    fn write(&mut self, descriptor: u64, bytes: &[u8]) -> Attempt<u64> {
        match descriptor {
            files::STDOUT => self.console.write(Output::Stdout, bytes)?,
            files::STDERR => self.console.write(Output::Stderr, bytes)?,
            _ => return Ok(self.files.write(descriptor, bytes)? as u64),
        }
        Ok(bytes.len() as u64)
    }

    fn open(&mut self, memory: &mut Memory, path: &str, flags: u64) -> u64 {
        let outcome = self.files.open(path, flags);
        if outcome == -files::ENOENT {
            memory.mistakes.warn(format!("`{path}` cannot be opened: it is not among the files given to the program"));
        }
        outcome as u64
    }
}

/// `name` is without `__clscope_`. Most of `math.h` is not here, as the machine has a step for it.
pub fn find(name: &str) -> Option<Primitive> {
    let primitive: Primitive = match name {
        "allocate" => |_, memory, &[size, kind, ..]| {
            let Some(id) = memory.allocate(heap_kind(kind), size)? else { return Ok(0) };
            memory.mark_unwritten(id);
            Ok(memory[id].address)
        },
        "release" => |_, memory, &[address, kind, ..]| memory.free(address, heap_kind(kind)).map(|()| 0),
        "block_size" => {
            |_, memory, &[address, ..]| Ok(memory.block_to_free(address, "free").map_or(0, |id| memory[id].size))
        }
        "copy" => |_, memory, &[to, from, count, ..]| memory.copy(to, from, count).map(|()| 0),
        "fill" => |_, memory, &[to, byte, count, ..]| {
            memory.view(to, count, Access::Write)?.fill(byte as u8);
            Ok(0)
        },
        "compare" => |_, memory, &[left, right, count, ..]| compare(memory, left, right, count),
        "length" => |_, memory, &[text, ..]| memory.string_length(text, u64::MAX),

        "format" => format_into,
        "print" => |process, memory, &[descriptor, format, slots, ..]| {
            process.write(descriptor, &format::format(memory, format, slots)?)
        },
        "parse_double" => {
            |_, memory, &[text, length_to, ..]| number::parse(memory, text, length_to, |value| value).map(f64::to_bits)
        }
        "parse_float" => |_, memory, &[text, length_to, ..]| {
            number::parse(memory, text, length_to, |value| value as f32).map(|value| value.to_bits().into())
        },

        "open" => {
            |process, memory, &[path, flags, ..]| path_at(memory, path).map(|path| process.open(memory, &path, flags))
        }
        "close" => |process, _, &[descriptor, ..]| Ok(process.files.close(descriptor) as u64),
        "remove" => |process, memory, &[path, ..]| Ok(process.files.remove(&path_at(memory, path)?) as u64),
        "read" => |process, memory, &[descriptor, to, count, ..]| {
            Ok(process.files.read(descriptor, count, |bytes| memory.write(to, bytes))? as u64)
        },
        "write" => |process, memory, &[descriptor, from, count, ..]| {
            process.write(descriptor, memory.view(from, count, Access::Move)?)
        },
        "seek" => |process, _, &[descriptor, offset, whence, ..]| {
            Ok(process.files.seek(descriptor, offset as i64, whence) as u64)
        },

        "rand" => |process, _, _| Ok(process.random.next().into()),
        "srand" => |process, _, &[seed, ..]| {
            process.random = Random::new(seed as u32);
            Ok(0)
        },
        "start_time" => |process, _, _| Ok(process.start_time),
        "nanoseconds" => |process, memory, _| Ok(process.read_clock(memory)),
        "sleep" => |process, _, &[nanoseconds, ..]| {
            process.clock.wait_for(nanoseconds as i64 as f64);
            Ok(0)
        },
        "exit" => |_, _, &[status, ..]| Err(Stop::Exit(status as u8)),
        "abort" => |_, _, _| Err(Stop::crash(Signal::Abort, None, "the program aborts".to_owned(), Vec::new())),
        "bad_call" => |_, _, _| {
            let message = "the host calls through a pointer that is null, or is to no function of this type".to_owned();
            Err(Stop::crash(Signal::Segmentation, Some(FindingKind::InvalidPointer), message, Vec::new()))
        },

        "fma" => {
            |_, _, &[x, y, z, ..]| Ok(libm::fma(f64::from_bits(x), f64::from_bits(y), f64::from_bits(z)).to_bits())
        }
        "fmaf" => |_, _, &[x, y, z, ..]| {
            let [x, y, z] = [x, y, z].map(|bits| f32::from_bits(bits as u32));
            Ok(libm::fmaf(x, y, z).to_bits().into())
        },
        _ => return None,
    };
    Some(primitive)
}

fn heap_kind(number: u64) -> Kind {
    match number {
        1 => Kind::New,
        2 => Kind::NewArray,
        _ => Kind::Malloc,
    }
}

fn path_at(memory: &mut Memory, address: u64) -> Attempt<String> {
    Ok(String::from_utf8_lossy(memory.c_string(address, u64::MAX)?).into_owned())
}

/// The difference of the first two bytes that differ, as glibc's `memcmp` gives it.
fn compare(memory: &mut Memory, left: u64, right: u64, count: u64) -> Attempt<u64> {
    let left = memory.view(left, count, Access::Move)?.to_vec();
    let pairs = left.iter().zip(memory.view(right, count, Access::Move)?);
    Ok(pairs.map(|(&left, &mut right)| u64::from(left).wrapping_sub(right.into())).find(|&it| it != 0).unwrap_or(0))
}

/// `vsnprintf`
fn format_into(_: &mut Process, memory: &mut Memory, &[to, room, format, slots, ..]: &Arguments) -> Attempt<u64> {
    let mut text = format::format(memory, format, slots)?;
    let length = text.len() as u64;
    if room > 0 {
        text.truncate(length.min(room - 1) as usize);
        text.push(0);
        memory.write(to, &text)?;
    }
    Ok(length)
}
