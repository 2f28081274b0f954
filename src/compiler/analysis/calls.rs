//! The call graph.

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, Module, Op};
use crate::source::Span;

pub struct CallOrder {
    /// The functions that the roots reach, each after those that it calls.
    pub functions: Vec<FunctionId>,
    /// The error for a call that closes a cycle, if one does.
    pub recursion: Option<Diagnostic>,
}

pub fn call_order(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> CallOrder {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        /// On the stack, so a call of it closes a cycle.
        Open,
        Done,
    }
    let mut order = CallOrder { functions: Vec::new(), recursion: None };
    // A map rather than a vector, since this runs for each kernel, and a kernel reaches few of the functions.
    let mut states = FxHashMap::default();
    // An explicit stack, since a chain of calls can be as long as the program. The bottom entry holds the roots.
    let mut roots: Vec<_> = roots.into_iter().map(|root| (root, Span::NONE)).collect();
    roots.reverse();
    let mut stack = vec![(None::<FunctionId>, roots)];
    while let Some((caller, calls)) = stack.last_mut() {
        match calls.pop() {
            Some((callee, _)) if !states.contains_key(&callee) => {
                states.insert(callee, State::Open);
                stack.push((Some(callee), calls_in(module, callee)));
            }
            Some((callee, span)) if states[&callee] == State::Open => {
                let message =
                    format!("`{}` is called recursively, which OpenCL C does not allow", module.function(callee).name);
                let hint = "rewrite it as a loop, with a private array for a stack";
                order.recursion.get_or_insert(Diagnostic::error(span, message).with_hint(hint));
            }
            Some(_) => {}
            None => {
                if let Some(caller) = *caller {
                    states.insert(caller, State::Done);
                    order.functions.push(caller);
                }
                stack.pop();
            }
        }
    }
    order
}

/// The calls that a function makes, last first, so that `pop` takes them in order.
fn calls_in(module: &Module, caller: FunctionId) -> Vec<(FunctionId, Span)> {
    let mut calls = Vec::new();
    module.function(caller).body.visit(&mut |instruction| {
        if let Op::Call(callee) = instruction.op {
            calls.push((callee, instruction.span));
        }
    });
    calls.reverse();
    calls
}
