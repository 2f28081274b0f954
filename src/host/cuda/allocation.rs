//! Device, managed and pinned memory, and the device's variables. Each allocation is a block of the program's address
//! space, with a buffer of the object model behind it.

use super::Call;
use super::commands::Work;
use super::error::{Code, Status};
use super::rows::Rows;
use super::sharing::Writers;
use super::streams::{Awaited, DEFAULT_STREAM};
use crate::memory::{BlockId, Kind};
use crate::record::Activity;
use crate::stop::Attempt;
use clscope::backend::FindingKind;
use clscope::cl::{self, Direction};
use clscope::compiler::ir::GlobalId;

pub struct Allocation {
    pub buffer: cl::Memory,
    /// Present for a `__device__`, `__constant__` or `__managed__` variable, which is never freed.
    pub variable: Option<Variable>,
    pub writers: Writers,
}

pub struct Variable {
    /// Absent if no kernel uses it.
    pub global: Option<GlobalId>,
}

/// The pointer in a call such as `cudaMalloc((void **)&d_x, size)`, if it is easy to see.
fn pointer_name(call: &str) -> Option<&str> {
    let arguments = call[call.find("alloc")?..].split_once('(')?.1;
    let name = arguments.split(',').next()?.split_once('&')?.1.trim_matches(['(', ')', ' ']);
    let is_plain = name.len() <= 40 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.->[]".contains(c));
    (is_plain && !name.is_empty()).then_some(name)
}

impl Call<'_> {
    /// `kind` is a `cudaMemoryType`.
    pub(super) fn allocate(&mut self, name: u64, to: u64, size: u64, kind: u64) -> Status {
        let kind = match kind {
            1 => Kind::Pinned,
            2 => Kind::Device,
            _ => Kind::Managed,
        };
        let call = self.name(name)?;
        if to == 0 {
            let message = format!("`{call}` is given a null pointer: pass the address of your pointer, with `&`");
            self.memory.mistakes.add(FindingKind::InvalidPointer, || (message, Vec::new()));
            return Err(Code::InvalidValue.into());
        }
        self.memory.store(to, 8, 0)?;
        if size == 0 {
            return Ok(());
        }
        let Some(id) = self.memory.allocate(kind, size)? else {
            self.log_failure(
                Activity::Allocate,
                &call,
                Code::MemoryAllocation,
                &format!("there is no room for {size} bytes"),
            );
            return Err(Code::MemoryAllocation.into());
        };
        let name = pointer_name(self.cuda.record.sources.text(self.memory.mistakes.here));
        self.memory[id].name = name.map(Into::into);
        let name = name.map(str::to_owned);
        // Pinned memory gets a buffer only if a kernel is given its address.
        if kind != Kind::Pinned {
            let buffer = self.buffer(id)?;
            if kind == Kind::Device && self.memory.is_checked {
                *self.runtime.unwritten_marks(buffer)? = vec![u8::MAX; size as usize];
            }
        }
        if kind != Kind::Device {
            self.memory.mark_unwritten(id);
        }
        self.log(Activity::Allocate, call, DEFAULT_STREAM, |entry| (entry.bytes, entry.name) = (Some(size), name));
        Ok(self.memory.store(to, 8, self.memory[id].address)?)
    }

    /// The buffer behind a block, which is made at first use.
    pub(super) fn buffer(&mut self, id: BlockId) -> Attempt<cl::Memory> {
        if let Some(allocation) = self.cuda.allocations.get(&id) {
            return Ok(allocation.buffer);
        }
        let block = &self.memory[id];
        let buffer = self.cuda.gpu.create_buffer(
            self.runtime,
            block.address,
            block.size,
            block.name.as_deref().unwrap_or(""),
        )?;
        self.cuda.allocations.insert(id, Allocation { buffer, variable: None, writers: Writers::None });
        // A prediction reads the simulator's memory, and a check's marks are freed with it.
        if !self.cuda.gpu.is_live() {
            let event = self.runtime.enqueue_migrate(self.cuda.gpu.queue, &[buffer], 0, &[])?;
            self.submit_own(Work::Done(None), event);
        }
        Ok(buffer)
    }

    /// Gives a device variable its buffer. `stand_in` is the block that host code names, and has the first contents.
    /// For a managed variable, it is also `block`.
    pub fn add_variable(
        &mut self,
        stand_in: BlockId,
        block: BlockId,
        global: Option<GlobalId>,
        contents: Vec<u8>,
    ) -> Attempt<()> {
        let buffer = self.buffer(block)?;
        self.cuda.symbols.insert(stand_in, block);
        self.cuda.allocations.entry(block).and_modify(|allocation| allocation.variable = Some(Variable { global }));
        global.map(|global| self.runtime.bind_variable(self.cuda.gpu.program, global, buffer)).transpose()?;
        if stand_in != block && !contents.is_empty() {
            let rows = Rows::linear(0, contents.len() as u64);
            let event = self.cuda.gpu.transfer(self.runtime, buffer, rows, Direction::Write, contents.into())?;
            self.submit_own(Work::Done(None), event);
        }
        Ok(())
    }

    /// Stores a variable's address on the device, and its size.
    pub(super) fn symbol(&mut self, to: u64, symbol: u64) -> Status {
        let stand_in = self.memory.find(symbol).filter(|&id| self.memory[id].address == symbol);
        let Some(&id) = stand_in.and_then(|id| self.cuda.symbols.get(&id)) else {
            let message =
                "this is no symbol: name a `__device__` or `__constant__` variable, with no `&` and no quotes";
            self.memory.mistakes.add(FindingKind::InvalidPointer, || (message.to_owned(), Vec::new()));
            return Err(Code::InvalidSymbol.into());
        };
        self.memory.store(to, 8, self.memory[id].address)?;
        Ok(self.memory.store(to + 8, 8, self.memory[id].size)?)
    }

    /// The living block of the runtime's that an address is in.
    pub(super) fn block_at(&self, address: u64) -> Option<BlockId> {
        self.memory.find(address).filter(|&id| {
            let block = &self.memory[id];
            block.kind.is_cudas() && block.freed_at.is_none() && block.range(address, 0).is_some()
        })
    }

    /// Stores a `cudaMemoryType`.
    pub(super) fn memory_type(&mut self, to: u64, address: u64) -> Status {
        let kinds = [Kind::Pinned, Kind::Device, Kind::Managed];
        let position =
            self.block_at(address).and_then(|id| kinds.iter().position(|&kind| kind == self.memory[id].kind));
        Ok(self.memory.store(to, 4, position.map_or(0, |index| index as u64 + 1))?)
    }

    /// Lets kernels reach a pinned block through any stored pointer.
    pub(super) fn map(&mut self, address: u64) -> Status {
        let Some(id) = self.block_at(address) else {
            self.memory
                .mistakes
                .warn("kernels can reach memory from `cudaHostAlloc`, but not memory that is only registered");
            return Err(Code::InvalidValue.into());
        };
        Ok(self.buffer(id).map(drop)?)
    }

    /// With `waits`, it first waits for the device, as `cudaFree` does and `cudaFreeAsync` does not.
    pub(super) fn free(&mut self, name: u64, address: u64, is_pinned: bool, waits: bool) -> Status {
        if address == 0 {
            return Ok(());
        }
        let call = self.name(name)?;
        let found = self.memory.block_to_free(address, if is_pinned { "cudaFreeHost" } else { "cudaFree" });
        let found = found.and_then(|id| match self.cuda.symbols.values().any(|&variable| variable == id) {
            true => {
                Err((FindingKind::InvalidPointer, format!("`{call}` is given the address of a variable"), Vec::new()))
            }
            false => Ok(id),
        });
        let id = found.map_err(|(kind, message, notes)| {
            self.log_failure(Activity::Free, &call, Code::InvalidValue, &message);
            self.memory.mistakes.add(kind, || (message, notes));
            Code::InvalidValue
        })?;
        let (size, name) = (self.memory[id].size, self.memory[id].name.as_deref().map(str::to_owned));
        self.log(Activity::Free, call, DEFAULT_STREAM, |entry| (entry.bytes, entry.name) = (Some(size), name));
        self.release(id);
        self.cuda.awaits = waits.then_some(Awaited::Device);
        Ok(())
    }

    fn release(&mut self, id: BlockId) {
        if let Some(allocation) = self.cuda.allocations.remove(&id) {
            self.runtime.release_all(allocation.buffer.0);
        }
        self.memory.release(id);
    }

    fn allocated_blocks(&self) -> Vec<BlockId> {
        let blocks = self.memory.living_blocks().filter(|(_, block)| block.kind.is_cudas()).map(|(id, _)| id);
        blocks.filter(|id| self.cuda.allocations.get(id).is_none_or(|it| it.variable.is_none())).collect()
    }

    /// `cudaDeviceReset`
    pub(super) fn reset(&mut self) -> Status {
        self.drain()?;
        self.end_wait(Awaited::Device)?;
        self.report_failed_launch();
        self.allocated_blocks().into_iter().for_each(|id| self.release(id));
        (self.cuda.fault, self.cuda.is_spoiled, self.cuda.last_error) = (None, false, None);
        Ok(())
    }

    pub(super) fn report_leaks(&mut self) {
        self.allocated_blocks().into_iter().for_each(|id| self.memory.report_leak(id));
    }
}
