//! Turns a path through the graph into an error that says which condition and which value are to blame.

use super::graph::{Role, Scope};
use super::{Cause, Demand, Need, Walk};
use crate::diagnostic::{Diagnostic, Severity};
use crate::wgsl::report::Report;
use crate::wgsl::words::AddressSpace;

/// For one function and scope.
pub const MAX_FAILURES: usize = 8;

/// Of the assignments between a condition and its source, how many get a note.
const MAX_ASSIGNMENTS: usize = 3;

impl Walk<'_> {
    /// `trail` leads from the node of `demand` to a source.
    pub(super) fn explain(&self, demand: &Demand, trail: &[Role], report: &mut Report) {
        let Some(source) = self.source_of(trail) else { return };
        let Need { severity, scope, builtin, span, is_argument } = demand.need;
        let (name, group) = (
            builtin.name(),
            match scope {
                _ if builtin.takes_derivative() => "draw",
                Scope::Workgroup => "workgroup",
                Scope::Subgroup => "subgroup",
            },
        );
        let message = if is_argument {
            format!("this argument of {name} must be uniform: the same for every invocation of the {group}")
        } else {
            format!("{name} must be in uniform control flow, but only some invocations of the {group} may reach it")
        };
        let mut error = Diagnostic::new(severity, span, message);
        if let Some((callee, call)) = demand.call {
            let callee = &self.module[callee].name;
            error = match demand.argument {
                Some(argument) => error.with_note(argument, format!("that depends on this argument of '{callee}'")),
                None => error.with_note(call, format!("it is reached through this call of '{callee}'")),
            };
        }
        let leaves_early = self.note_steps(trail, &mut error);
        let between = if source.varies_in_subgroup { "invocations" } else { "subgroups" };
        let cause = match source.cause {
            Cause::Input(builtin) => {
                format!("{} differs between {between}", builtin.map_or("this input", |it| it.name()))
            }
            Cause::Result(builtin) => format!("the result of {} may differ between {between}", builtin.name()),
            Cause::Memory(space) => {
                format!("this is {} memory that can be written, so it may differ between invocations", space.name())
            }
        };
        let mut hint = String::from(match source.cause {
            Cause::Memory(AddressSpace::Workgroup) => "read the value with `workgroupUniformLoad(&variable)`",
            Cause::Memory(AddressSpace::Storage) => {
                "declare the buffer as var<storage, read>, or copy the value to a var<workgroup> and read that with \
                 `workgroupUniformLoad`"
            }
            Cause::Memory(_) => "keep the value in a `let`, a `const` or a parameter",
            _ if is_argument => "compute it only from constants, uniform buffers and workgroup_id",
            _ if leaves_early => {
                "do not leave early: put the other work under an `if`, and let every invocation make the call"
            }
            _ => "move the call to where every invocation makes it, and keep only the other work under the condition",
        });
        if !builtin.is_barrier() {
            let rule = if builtin.is_subgroup() { "subgroup" } else { "derivative" };
            hint += &format!("; if this is meant, add `diagnostic(off, {rule}_uniformity);` at the top");
        }
        let error = error.with_note(source.span, cause).with_hint(hint);
        if severity == Severity::Error { report.each_wgpu_only("uniformity", error) } else { report.add(error) }
    }

    /// Adds notes for the first condition and the assignments on `trail`. Gives whether invocations leave early.
    fn note_steps(&self, trail: &[Role], error: &mut Diagnostic) -> bool {
        let (mut left, mut has_condition, mut assignments) = (false, false, 0);
        for role in trail {
            match *role {
                Role::After if !has_condition => left = true,
                Role::Condition(condition) if !std::mem::replace(&mut has_condition, true) => {
                    let effect = if left { "some invocations leave early" } else { "invocations part ways" };
                    error
                        .notes
                        .push((self.module[condition].span, format!("{effect} here, because this is not uniform")));
                }
                Role::Assigned(local, span) if assignments < MAX_ASSIGNMENTS => {
                    assignments += 1;
                    error.notes.push((span, format!("'{}' stops being uniform here", self.function[local].name)));
                }
                _ => {}
            }
        }
        left
    }
}
