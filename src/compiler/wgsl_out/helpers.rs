//! The functions of `helpers.wgsl`, which do what WGSL has no operator for. A shader gets only those that it calls.
//!
//! In the IR a call of one is an `Op::Builtin`, which is free for this use once the library is linked, and is pure.
//! A helper that is called before then has a name that starts with `shader_`, which the linker leaves alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::{Builder, Op, Type, Value, Values};

/// Blank lines separate the functions, and each comes after those that it calls.
const SOURCE: &str = include_str!("helpers.wgsl");

/// Stands in a helper's text for the uniform that is always zero.
pub const HIDDEN_ZERO: &str = "HIDDEN_ZERO";

/// The name and text of each helper.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCE.split("\n\n").filter_map(|text| Some((text.strip_prefix("fn ")?.split_once('(')?.0, text.trim_end())))
}

/// The text of these helpers and of those that they call.
pub fn closure(called: &BTreeSet<String>) -> Vec<&'static str> {
    let mut texts: Vec<&str> = Vec::new();
    for (name, text) in all().collect::<Vec<_>>().into_iter().rev() {
        let mentions = |text: &&str| text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name);
        if called.contains(name) || texts.iter().any(mentions) {
            texts.push(text);
        }
    }
    texts.reverse();
    texts
}

/// Calls a helper. An argument or result of several values is a vector.
pub fn call(builder: &mut Builder, name: &str, arguments: &[&[Value]], results: &[Type]) -> Values {
    let describe = |ty: Type, lanes: usize| {
        let element = if ty == Type::F32 { Element::Float } else { Element::UInt };
        BuiltinType { element, lanes: lanes as u8, pointer: None }
    };
    let parameters = arguments.iter().map(|lanes| describe(builder.ty(lanes[0]), lanes.len())).collect();
    let signature = Signature { name: name.to_owned(), parameters, result: describe(results[0], results.len()) };
    builder.emit(Op::Builtin(Arc::new(signature)), &arguments.concat(), results)
}
