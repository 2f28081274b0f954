//! Puts a compiled program's variables and arguments in memory.

use crate::cuda::Call;
use crate::memory::{BlockId, Kind, Memory};
use crate::stop::Attempt;
use clscope::compiler::ir::Global;
use clscope::compiler::program::Host;

fn add_block(memory: &mut Memory, kind: Kind, global: &Global) -> Attempt<BlockId> {
    memory.mistakes.here = global.span;
    let id = memory.reserve(kind, global.size.into())?;
    memory[id].name = (!global.name.is_empty()).then(|| global.name[..].into());
    Ok(id)
}

/// Gives each global a block, and each device variable a buffer. The result has the globals' addresses.
pub fn load_globals(host: &Host, call: &mut Call) -> Attempt<Vec<u64>> {
    let (globals, memory) = (&host.module.globals, &mut *call.memory);
    let mut variables = vec![None; globals.len()];
    host.variables.iter().for_each(|variable| variables[variable.shadow.index()] = Some(variable));
    // By global, the block that host code names, and the one that kernels use.
    let mut blocks = Vec::new();
    for (global, variable) in globals.iter().zip(&variables) {
        let is_managed = variable.is_some_and(|variable| variable.is_managed);
        let on_host = add_block(memory, if is_managed { Kind::Managed } else { Kind::Static }, global)?;
        let is_apart = variable.is_some() && !is_managed;
        blocks.push([on_host, if is_apart { add_block(memory, Kind::Device, global)? } else { on_host }]);
    }
    for ((global, variable), &[on_host, on_device]) in globals.iter().zip(variables).zip(&blocks) {
        let mut bytes = global.initializer.clone().unwrap_or_default();
        for relocation in &global.relocations {
            let target = blocks[relocation.target.index()][usize::from(variable.is_some())];
            let (at, address) =
                (relocation.offset as usize, call.memory[target].address.wrapping_add_signed(relocation.addend));
            bytes.resize(bytes.len().max(at + 8), 0);
            bytes[at..at + 8].copy_from_slice(&address.to_le_bytes());
        }
        call.memory.bytes(on_host)[..bytes.len()].copy_from_slice(&bytes);
        if let Some(variable) = variable {
            call.add_variable(on_host, on_device, variable.device, bytes)?;
        }
    }
    Ok(blocks.into_iter().map(|[on_host, _]| call.memory[on_host].address).collect())
}

/// `argc` and `argv`.
pub fn load_arguments(words: &[&str], memory: &mut Memory) -> Attempt<[u64; 2]> {
    let mut place = |bytes: &[u8]| {
        let id = memory.reserve(Kind::Static, bytes.len() as u64)?;
        memory.bytes(id).copy_from_slice(bytes);
        Ok(memory[id].address)
    };
    let addresses = words.iter().map(|word| place(&[word.as_bytes(), &[0]].concat())).collect::<Attempt<Vec<u64>>>()?;
    let list: Vec<u8> = addresses.into_iter().chain([0]).flat_map(u64::to_le_bytes).collect();
    Ok([words.len() as u64, place(&list)?])
}
