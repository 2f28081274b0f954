//! Direct access to the simulator's memory, for a client that waits for each command, as a whole program's runtime does.

use super::Runtime;
use crate::error;
use crate::error::Result;
use crate::handle::Memory;
use clscope_backend::MemoryId;

impl Runtime {
    /// A mark for each of a buffer's bytes, which is not 0 if the byte has no value yet. While the list is empty, as it is
    /// at first, all have one. A checked kernel reads and clears the marks, and no other command touches them.
    pub fn unwritten_marks(&mut self, buffer: Memory) -> Result<&mut Vec<u8>> {
        let storage = self.storage_of(buffer)?;
        let marks = self.simulator.and_then(|engine| self.scheduler.engines[engine].backend.unwritten_marks(storage));
        marks.ok_or_else(|| error!(INVALID_OPERATION, "the simulator is not in use"))
    }

    /// The bytes of a storage that is on the simulator, or that no back end has used yet. Empty if they are zeros.
    pub fn simulated_contents(&self, storage: MemoryId) -> &[u8] {
        let bytes = self.simulator.and_then(|engine| self.scheduler.engines[engine].backend.contents(storage));
        bytes.unwrap_or_else(|| self.initial_contents(storage))
    }
}
