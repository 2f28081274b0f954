//! `malloc`, `new` and their kin, and the search for blocks that a program has lost.

use super::{BlockId, Kind, Memory};
use crate::mistakes::Notes;
use crate::stop::{Attempt, Signal, Stop};
use clscope::backend::FindingKind;

impl Memory {
    /// The living block that starts at `address`, or why `call` cannot free that address.
    pub fn block_to_free(&self, address: u64, call: &str) -> Result<BlockId, (FindingKind, String, Notes)> {
        let Some(id) = self.find(address) else {
            let message = format!("`{call}` is given {address:#x}, which no allocation returned");
            return Err((FindingKind::InvalidPointer, message, Vec::new()));
        };
        let block = &self[id];
        let (kind, problem) = match block.kind.calls() {
            None => (FindingKind::InvalidPointer, "the address of a variable".to_owned()),
            Some(_) if block.freed_at.is_some() => {
                (FindingKind::UseAfterFree, format!("{}, which is freed already", block.title()))
            }
            Some(_) if address != block.address => {
                let offset = address.wrapping_sub(block.address) as i64;
                (FindingKind::InvalidPointer, format!("byte {offset} of {}, not its start", block.title()))
            }
            Some([maker, freer]) if freer != call => {
                (FindingKind::InvalidPointer, format!("memory from `{maker}`: free it with `{freer}`"))
            }
            Some(_) => return Ok(id),
        };
        Err((kind, format!("`{call}` is given {problem}"), block.history()))
    }

    pub fn free(&mut self, address: u64, kind: Kind) -> Attempt<()> {
        if address != 0 {
            let id = self.heap_block(address, kind)?;
            self.release(id);
        }
        Ok(())
    }

    /// glibc aborts on a bad pointer, but has one heap for `malloc` and `new`.
    fn heap_block(&mut self, address: u64, kind: Kind) -> Attempt<BlockId> {
        let [_, call] = kind.calls().unwrap_or_default();
        self.block_to_free(address, call).or_else(|(kind, message, notes)| {
            let is_on_heap = |&id: &BlockId| self[id].kind.is_heap() && self[id].freed_at.is_none();
            let Some(id) = self.find(address).filter(is_on_heap).filter(|&id| self[id].address == address) else {
                return Err(Stop::crash(Signal::Abort, Some(kind), message, notes));
            };
            self.mistakes.add(FindingKind::UndefinedBehaviour, || (message, notes));
            Ok(id)
        })
    }

    pub fn report_leak(&mut self, id: BlockId) {
        let block = &self.blocks[id.0];
        let [_, freer] = block.kind.calls().unwrap_or_default();
        let message = || format!("{}, of {} bytes, is never freed: call `{freer}`", block.title(), block.size);
        self.mistakes.add_at(block.made_at, FindingKind::Leak, || (message(), Vec::new()));
    }

    /// The heap's blocks that no pointer leads to, from `values` or from a block that is not on the heap.
    pub fn lost_blocks(&self, values: &[u64]) -> Vec<BlockId> {
        let mut is_reached = vec![false; self.blocks.len()];
        let mut pending: Vec<_> = values.iter().filter_map(|&value| self.find(value)).collect();
        pending.extend(self.living_blocks().filter(|(_, block)| !block.kind.is_heap()).map(|(id, _)| id));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id.0], true) {
                let (words, _) = self[id].guard.as_ref().map_or(&self.open[id.0], |guard| &guard.bytes).as_chunks();
                pending.extend(words.iter().filter_map(|&word| self.find(u64::from_le_bytes(word))));
            }
        }
        self.living_blocks().map(|(id, _)| id).filter(|id| !is_reached[id.0]).collect()
    }
}
