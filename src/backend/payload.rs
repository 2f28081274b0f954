//! The bytes of a transfer between the host and a back end. A large transfer is copied piece by piece from where it
//! lies. That saves a pass through main memory, and keeps the wasm memory, which can never shrink, from growing.

use std::fmt;

use super::allocation::reserved;
use super::{Failure, FailureKind};

/// A piece fits a processor's second-level cache, and is a whole number of words.
const PIECE_BYTES: u64 = 512 << 10;

/// Bytes outside our memory: a typed array, what a C pointer points to, or a mapped buffer. Every access lies within
/// the size.
pub trait HostBytes {
    /// The number of bytes, or `u64::MAX` if it is unknown, as behind a C pointer.
    fn size(&self) -> u64;
    fn read(&self, offset: u64, into: &mut [u8]);
}

impl HostBytes for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        into.copy_from_slice(&self[offset as usize..][..into.len()]);
    }
}

pub enum Payload {
    Whole(Vec<u8>),
    Elsewhere { source: Box<dyn HostBytes + Send>, offset: u64, size: u64 },
}

impl Payload {
    /// Whether a transfer of this size should be [`Payload::Elsewhere`].
    pub fn is_large(size: u64) -> bool {
        size > PIECE_BYTES
    }

    /// Gives `take` each piece with its offset, in order. Only the last may end within a word.
    pub fn pieces(&self, mut take: impl FnMut(u64, &[u8])) -> Result<(), Failure> {
        match self {
            Self::Whole(bytes) => take(0, bytes),
            Self::Elsewhere { source, offset, size } => {
                require_size(&**source, offset + size)?;
                let mut buffer = vec![0; PIECE_BYTES as usize];
                for start in (0..*size).step_by(buffer.len()) {
                    let piece = &mut buffer[..PIECE_BYTES.min(size - start) as usize];
                    source.read(offset + start, piece);
                    take(start, piece);
                }
            }
        }
        Ok(())
    }

    /// `target` has the payload's size.
    pub fn copy_to(&self, target: &mut [u8]) -> Result<(), Failure> {
        match self {
            Self::Whole(bytes) => target.copy_from_slice(bytes),
            Self::Elsewhere { source, offset, size } => {
                require_size(&**source, offset + size)?;
                source.read(*offset, target);
            }
        }
        Ok(())
    }

    pub fn into_whole(self) -> Result<Vec<u8>, Failure> {
        let size = match self {
            Self::Whole(bytes) => return Ok(bytes),
            Self::Elsewhere { size, .. } => size,
        };
        let mut bytes = reserved(size, "a transfer")?;
        self.pieces(|_, piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }
}

fn require_size(source: &dyn HostBytes, size: u64) -> Result<(), Failure> {
    let message = "the host array was detached or shrunk during the transfer";
    if source.size() < size { Err(Failure::new(FailureKind::Resources, message)) } else { Ok(()) }
}

impl Default for Payload {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(bytes) => write!(formatter, "{} bytes", bytes.len()),
            Self::Elsewhere { size, .. } => write!(formatter, "{size} bytes elsewhere"),
        }
    }
}
