use std::sync::Arc;

use clscope::backend::simulator::Simulator;
use clscope::backend::*;
use clscope::compiler::{Input, compile};
use clscope::device::Profile;

use crate::{kernel, launch, outcome};

const ENDLESS: &str = "kernel void k(int n) {
    for (int i = 0; i < 1000; i++) n += i;
    while (n != 1)
        for (int j = 0; j < 3; j++) n |= 2 << j;
    printf(\"%d\", n);
}";

fn started(mut simulator: Simulator) -> Simulator {
    let compilation = Arc::new(compile(&Input::new(ENDLESS), &Profile::model("simulator").unwrap().target()));
    let range = NdRange { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };
    let arguments = vec![ArgumentValue::Bytes(vec![0; 4])];
    let dispatch = Dispatch { compilation, kernel: 0, range, arguments, sub_group_size: 32, check: None, timed: false };
    simulator.submit(CommandId(1), Command::Dispatch(Box::new(dispatch)));
    simulator.submit(CommandId(2), Command::Allocate { memory: MemoryId(0), size: 4 });
    simulator
}

#[test]
fn an_endless_loop_ends_in_a_message_with_its_line() {
    let (mut simulator, mut completions) = (started(Simulator::with_step_budget(3_000_000)), Vec::new());
    while simulator.poll(&mut completions) != Activity::Idle {}
    let failure = completions[0].failure.as_ref().unwrap();
    assert_eq!(failure.kind, FailureKind::Resources);
    assert!(failure.message.contains("3000000 steps: the loop on line 3"), "{}", failure.message);
    assert!(completions[1].failure.is_none());
}

#[test]
fn a_dispatch_runs_in_slices_and_can_be_cancelled() {
    let (mut simulator, mut completions) = (started(Simulator::new()), Vec::new());
    assert_eq!(simulator.poll(&mut completions), Activity::Busy { progress: 0.0 });
    simulator.cancel(CommandId(1));
    assert_eq!(simulator.poll(&mut completions), Activity::Idle);
    assert_eq!(completions[0].failure.as_ref().unwrap().kind, FailureKind::Cancelled);
}

#[test]
fn huge_private_arrays_are_refused() {
    let error = outcome(&kernel("int big[1000000]; big[g] = 1; out[g] = big[l];", 256, 256), "simulator", false);
    assert!(error.unwrap_err().contains("private"));
}

#[test]
fn recursion_is_refused_at_its_call() {
    let source = "int f(int n) { return n ?\nf(n - 1) : 0; }\nkernel void k(global int *out) { *out = f(*out); }";
    for check in [false, true] {
        let error = outcome(&launch(source, 1, 1, 1), "simulator", check).unwrap_err();
        assert!(error.contains("recursi") && error.contains(":2:1"), "{error}");
    }
}
