//! The host's side of a transfer.

use crate::memory::{gather, require_reach, scatter};
use crate::{HostMemory, Result};
use clscope_backend::{Payload, Region};

/// The `memory` of its rows means nothing.
pub(crate) struct HostRows {
    pub memory: Box<dyn HostMemory>,
    pub rows: Region,
}

impl HostRows {
    pub(super) fn into_payload(self) -> Result<Payload> {
        let Self { memory, rows } = self;
        if rows.is_one_row() && Payload::is_large(rows.packed_size()) {
            require_reach(&*memory, rows.extent().end)?;
            return Ok(Payload::Elsewhere { source: Box::new(memory), offset: rows.offset, size: rows.packed_size() });
        }
        gather(&*memory, rows.rows()).map(Payload::Whole)
    }

    pub(super) fn receive(self, data: Payload) -> Result<()> {
        let Self { mut memory, rows } = self;
        if !rows.is_one_row() {
            return scatter(&mut *memory, rows.rows(), &data.into_whole()?);
        }
        require_reach(&*memory, rows.extent().end)?;
        Ok(data.pieces(|start, piece| memory.write(rows.offset + start, piece))?)
    }
}
