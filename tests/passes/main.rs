//! The passes: what they make of a kernel, and that it still computes the same on the simulator.

mod barriers;
mod narrow_doubles;
mod optimize;
mod snapshots;
mod verifier;

use std::sync::Arc;

use clscope::backend::simulator::Simulator;
use clscope::backend::*;
use clscope::compiler::ir::{Module, Op, verify};
use clscope::compiler::{Compilation, Input, compile};
use clscope::device::Profile;

const GROUP_SIZE: u32 = 12;
const SUB_GROUP_SIZE: u32 = 8;
const WORK_ITEMS: u32 = 2 * GROUP_SIZE;

/// `body` has the ids `g` and `l`, `n` is 3, and `out` starts as 0, 1, 2 and so on.
fn compiled(body: &str) -> Compilation {
    let source =
        format!("kernel void k(global int *out, int n) {{ int g = get_global_id(0), l = get_local_id(0);\n{body}\n}}");
    let input = Input { options: "-cl-std=CL3.0", ..Input::new(&source) };
    let compilation = compile(&input, &Profile::model("simulator").unwrap().target());
    assert!(compilation.module.is_some(), "{:?}", compilation.diagnostics);
    compilation
}

/// What `out` holds afterwards, and the kinds of error found.
fn interpret(compilation: Compilation) -> (Vec<u8>, Vec<FindingKind>) {
    let (memory, size) = (MemoryId(0), u64::from(WORK_ITEMS) * 4);
    let (region, global) = (Region::linear(memory, 0, size), [WORK_ITEMS.into(), 1, 1]);
    let dispatch = Dispatch {
        compilation: Arc::new(compilation),
        kernel: 0,
        range: NdRange { dimensions: 1, offset: [0; 3], global, local: [GROUP_SIZE, 1, 1] },
        arguments: vec![
            ArgumentValue::Buffer(MemoryRange { memory, offset: 0, size }),
            ArgumentValue::Bytes(vec![3, 0, 0, 0]),
        ],
        sub_group_size: SUB_GROUP_SIZE,
        check: Some(Check { local_memory_banks: None, transaction_bytes: 128 }),
        timed: false,
    };
    let commands = [
        Command::Allocate { memory, size },
        Command::Write { target: region, data: Payload::Whole((0..WORK_ITEMS).flat_map(u32::to_le_bytes).collect()) },
        Command::Dispatch(Box::new(dispatch)),
        Command::Read(region),
    ];
    let (mut simulator, mut completions) = (Simulator::with_step_budget(10_000_000), Vec::new());
    (0..).zip(commands).for_each(|(id, command)| simulator.submit(CommandId(id), command));
    while simulator.poll(&mut completions) != Activity::Idle {}
    assert!(completions[2].failure.is_none(), "{:?}", completions[2].failure);
    let data = std::mem::take(&mut completions[3].output.data).into_whole().unwrap();
    let kinds = completions[2].output.check.iter().flat_map(|check| &check.findings).map(|finding| finding.kind);
    (data, kinds.filter(|&kind| kind < FindingKind::BankConflict).collect())
}

/// Applies a pass, and checks that the result is valid IR with the same output and no divergent barrier or race.
#[track_caller]
fn after(body: &str, pass: impl FnOnce(&mut Module)) -> Module {
    let mut compilation = compiled(body);
    let module = compilation.module.as_mut().unwrap();
    pass(module);
    verify(module).unwrap_or_else(|error| panic!("{error:?}\n{module}"));
    let module = module.clone();
    let (output, errors) = interpret(compilation);
    assert_eq!(output, interpret(compiled(body)).0, "{module}");
    assert!(errors.iter().all(|&kind| kind == FindingKind::Uninitialized), "{errors:?}\n{module}");
    module
}

fn count(module: &Module, test: impl Fn(&Op) -> bool) -> usize {
    let mut count = 0;
    module
        .functions
        .iter()
        .for_each(|it| it.body.visit(&mut |instruction| count += usize::from(test(&instruction.op))));
    count
}
