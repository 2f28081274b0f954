//! Declares the `var`s of [`super::variables`], and assigns to several of them as if at once.

use rustc_hash::FxHashMap;

use super::function::{FunctionWriter, WriteResult};
use super::statement::Body;
use super::syntax::Expression;
use crate::ir::Value;

struct Move {
    receiver: Value,
    expression: Expression,
    /// The other `var`s that the expression reads.
    reads: Vec<usize>,
}

impl FunctionWriter<'_, '_> {
    /// Names the `var` that holds a value.
    pub fn name_variable(&mut self, value: Value) -> String {
        let members = self.variables.group(value).map_or(&[][..], |group| self.variables.members(group));
        let name = self.new_name(members, "v");
        let mention = Expression::primary(&name, self.kind(value));
        members.iter().for_each(|member| self.names[member.index()] = Some(mention.clone()));
        name
    }

    /// Declares the `var`s of these values, unless they have been declared.
    pub fn declare(&mut self, out: &mut Body, values: &[Value]) {
        for &value in values {
            if self.names[value.index()].is_none() {
                out.line(format!("var {}: {}", self.name_variable(value), self.kind(value)), self.span);
            }
        }
    }

    /// Writes assignments, each given as a receiver and a value, so that none overwrites what a later one reads.
    pub fn assign(&mut self, out: &mut Body, moves: &[(Value, Value)]) -> WriteResult<()> {
        let mut pending = Vec::new();
        let mut readers: FxHashMap<usize, usize> = FxHashMap::default();
        for &(receiver, value) in moves {
            let mut reads = Vec::new();
            self.find_reads(value, &mut reads);
            reads.retain(|&group| Some(group) != self.variables.group(receiver));
            reads.iter().for_each(|&group| *readers.entry(group).or_default() += 1);
            pending.push(Move { receiver, expression: self.value(value, self.kind(receiver))?, reads });
        }
        while !pending.is_empty() {
            let is_read = |group: usize| readers.get(&group).is_some_and(|&count| count > 0);
            let done = match pending.iter().position(|it| !self.variables.group(it.receiver).is_some_and(is_read)) {
                Some(position) => {
                    let Move { receiver, expression, reads } = pending.remove(position);
                    let statement = match &self.names[receiver.index()] {
                        Some(variable) => expression.assigned_to(&variable.text),
                        None => format!("var {} = {expression}", self.name_variable(receiver)),
                    };
                    out.line(statement, self.span);
                    reads
                }
                None => self.break_cycle(out, &mut pending),
            };
            done.iter().for_each(|&group| *readers.entry(group).or_default() -= 1);
        }
        Ok(())
    }

    /// Breaks a cycle such as a swap by evaluating one move into a `let`. Returns the `var`s that it read.
    fn break_cycle(&mut self, out: &mut Body, pending: &mut [Move]) -> Vec<usize> {
        let Some(early) = pending.iter_mut().find(|it| !it.reads.is_empty()) else { return Vec::new() };
        let name = self.namer.name("next");
        out.line(format!("let {name} = {}", early.expression), self.span);
        early.expression = Expression::primary(name, early.expression.kind);
        std::mem::take(&mut early.reads)
    }

    fn find_reads(&self, value: Value, reads: &mut Vec<usize>) {
        reads.extend(self.variables.group(value));
        if let Some(instruction) = self.plan.inlined(value) {
            self.plan.inputs(instruction).iter().for_each(|&input| self.find_reads(input, reads));
        }
    }
}
