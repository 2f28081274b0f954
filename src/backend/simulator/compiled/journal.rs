//! Records what an interpreted group overwrites, so that the group can start again in compiled code. It is kept only until
//! the kernel is compiled, which bounds its size.

use crate::simulator::machine::Machine;
use crate::simulator::memory::{LOCAL, Memory, Target};

#[derive(Default)]
pub struct Journal {
    /// The store, the offset and the length of each write.
    writes: Vec<[usize; 3]>,
    overwritten: Vec<u8>,
    /// The length of the output when the group began.
    printed: usize,
}

impl Journal {
    pub(super) fn begin_group(&mut self, printed: usize) {
        self.writes.clear();
        self.overwritten.clear();
        self.printed = printed;
    }

    /// These `bytes` are about to be written. A group's start clears local memory anyway.
    pub fn record(&mut self, memory: &Memory, targets: &[Target], bytes: usize) {
        for &Target { store, at, .. } in targets.iter().filter(|target| target.store != LOCAL) {
            self.writes.push([store, at, bytes]);
            self.overwritten.extend_from_slice(&memory.stores[store][at..][..bytes]);
        }
    }

    /// The warnings so far stay, since the group will give the same ones again.
    pub(super) fn restart_group(self, machine: &mut Machine) {
        let mut end = self.overwritten.len();
        for &[store, at, bytes] in self.writes.iter().rev() {
            machine.memory.stores[store][at..][..bytes].copy_from_slice(&self.overwritten[end - bytes..end]);
            end -= bytes;
        }
        machine.printed.truncate(self.printed);
        machine.wait_sets.iter_mut().for_each(Vec::clear);
        machine.iterations.fill(0);
        machine.calls.clear();
        machine.start_group(machine.group.index);
    }
}
