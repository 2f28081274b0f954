//! Writes blocks, regions and jumps.
//!
//! WGSL can only leave the innermost loop or `switch`. A jump that goes further sets a flag, which is tested after each
//! statement that it leaves.

use super::function::{FunctionWriter, WriteResult};
use super::statement::Body;
use crate::ir::*;

/// A loop or a `switch` around the statement that is being written.
pub struct Breakable {
    /// The jump that a `break` amounts to.
    after: Jump,
    /// The jump that a `continue` amounts to, in a loop.
    repeat: Option<Jump>,
    /// The jumps that leave this statement and go further, each with its flag.
    passing: Vec<(Jump, String)>,
    /// The flags to declare before this statement, which is the outermost that their jumps leave.
    declares: Vec<String>,
}

/// The `break` or `continue` that reaches `landing` from within these statements, if one does.
fn direct(breakables: &[Breakable], landing: Jump) -> Option<&'static str> {
    if breakables.last()?.after == landing {
        return Some("break");
    }
    (breakables.iter().rev().find_map(|breakable| breakable.repeat)? == landing).then_some("continue")
}

impl FunctionWriter<'_, '_> {
    /// Writes a block. `end` is the jump that falling off its end amounts to.
    pub fn block(&mut self, block: &Block, end: Jump) -> WriteResult<Body> {
        let mut out = Body::default();
        self.rest_of_block(&mut out, &block.instructions, &block.exit, end)?;
        Ok(out)
    }

    fn rest_of_block(
        &mut self,
        out: &mut Body,
        instructions: &[Instruction],
        exit: &Exit,
        end: Jump,
    ) -> WriteResult<()> {
        for instruction in instructions.iter().filter(|instruction| self.plan.is_statement(instruction)) {
            self.span = instruction.span;
            match instruction.op.label() {
                Some(label) => self.region(out, instruction, label)?,
                None => self.statement(out, instruction)?,
            }
        }
        if out.jumps {
            return Ok(());
        }
        let inlined = exit.values.iter().find_map(|&value| self.plan.inlined(value));
        self.span = inlined.map_or(self.span, |instruction| instruction.span);
        self.assign(out, &self.variables.moves(self.plan, exit.jump, &exit.values))?;
        match self.exits.landing(exit.jump) {
            landing if landing == end || landing == Jump::Unreachable => {}
            Jump::Return => {
                let values = if exit.jump == Jump::Return { &exit.values[..] } else { &[] };
                out.jump(self.returning(values)?, self.span);
            }
            landing => self.jump(out, landing)?,
        }
        Ok(())
    }

    /// Writes a jump. If it must leave several statements, this sets a flag and leaves the innermost.
    fn jump(&mut self, out: &mut Body, landing: Jump) -> WriteResult<()> {
        let reaches = |&count: &usize| direct(&self.breakables[..count], landing).is_some();
        let kept = (1..=self.breakables.len()).rev().find(reaches).ok_or_else(|| self.unsupported())?;
        if let Some(outermost) = self.breakables.get_mut(kept) {
            let known = outermost.passing.iter().find(|(jump, _)| *jump == landing).map(|(_, flag)| flag.clone());
            let flag = known.unwrap_or_else(|| {
                outermost.declares.push(self.namer.name("leaving"));
                outermost.declares[outermost.declares.len() - 1].clone()
            });
            for left in &mut self.breakables[kept..] {
                if left.passing.iter().all(|(jump, _)| *jump != landing) {
                    left.passing.push((landing, flag.clone()));
                }
            }
            out.line(format!("{flag} = true"), self.span);
        }
        out.jump(direct(&self.breakables, landing).unwrap_or("break").to_owned(), self.span);
        Ok(())
    }

    /// Writes a loop or a `switch`, whose head and body `contents` gives, with the flags of the jumps that leave it.
    fn breakable(
        &mut self,
        out: &mut Body,
        (after, repeat): (Jump, Option<Jump>),
        contents: impl FnOnce(&mut Self) -> WriteResult<(String, Body)>,
    ) -> WriteResult<()> {
        let span = self.span;
        self.breakables.push(Breakable { after, repeat, passing: Vec::new(), declares: Vec::new() });
        let (head, body) = contents(self)?;
        let Breakable { passing, declares, .. } = self.breakables.remove(self.breakables.len() - 1);
        declares.iter().for_each(|flag| out.line(format!("var {flag} = false"), span));
        out.compound(head, body, span);
        for (landing, flag) in passing {
            out.jump_if(&flag, direct(&self.breakables, landing).unwrap_or("break"), span);
        }
        Ok(())
    }

    fn region(&mut self, out: &mut Body, region: &Instruction, label: Label) -> WriteResult<()> {
        let (after, span) = (self.exits.landing(Jump::Break(label)), self.span);
        if region.op.is_loop() {
            self.assign(out, &self.variables.moves(self.plan, Jump::Continue(label), &region.operands))?;
        }
        self.declare(out, &region.results);
        match &region.op {
            Op::Loop { .. } => {
                self.breakable(out, (after, Some(Jump::Continue(label))), |writer| writer.write_loop(region, label))
            }
            Op::Switch { cases, .. } => {
                self.breakable(out, (after, None), |writer| writer.switch(region, cases, after))
            }
            _ if self.exits.is_wrapped(label) => self.breakable(out, (after, None), |writer| {
                let mut cases = Body::default();
                cases.compound("default".to_owned(), writer.branch_or_scope(region, after)?, span);
                Ok(("switch 0".to_owned(), cases))
            }),
            _ => self.branch_or_scope(region, after).map(|body| out.append(body)),
        }
    }

    fn branch_or_scope(&mut self, region: &Instruction, after: Jump) -> WriteResult<Body> {
        let [condition] = region.operands[..] else { return self.block(&region.blocks[0], after) };
        let conditions = [self.condition(condition, true)?, self.condition(condition, false)?];
        let first = self.block(&region.blocks[0], after)?;
        self.span = region.span;
        let second = self.block(&region.blocks[1], after)?;
        let mut out = Body::default();
        out.branch(conditions, [first, second], region.span);
        Ok(out)
    }

    fn switch(&mut self, region: &Instruction, cases: &[Vec<u64>], after: Jump) -> WriteResult<(String, Body)> {
        let kind = self.kind(region.operands[0]);
        let selector = self.value(region.operands[0], kind)?;
        let mut out = Body::default();
        for (position, block) in region.blocks.iter().enumerate() {
            let head = match cases.get(position) {
                Some(values) if values.is_empty() => continue,
                Some(values) => {
                    let values: Vec<String> = values.iter().map(|&bits| self.literal(bits, kind).text).collect();
                    format!("case {}", values.join(", "))
                }
                None => "default".to_owned(),
            };
            self.span = region.span;
            out.compound(head, self.block(block, after)?, region.span);
        }
        Ok((format!("switch {selector}"), out))
    }

    /// Returns a loop's head, such as `while i < n`, and its body.
    fn write_loop(&mut self, region: &Instruction, label: Label) -> WriteResult<(String, Body)> {
        let block = &region.blocks[0];
        let counter = self.counter(region, label)?;
        let (mut out, mut instructions) = (Body::default(), &block.instructions[..]);
        // WGSL refuses a loop that it sees no way out of.
        let mut condition = (!region.any_jump(&|jump| jump == Jump::Break(label))).then(|| "true".to_owned());
        if let Some((position, test_label, staying)) = self.opening_test(block, label) {
            let test = &instructions[position];
            condition = Some(self.condition(test.operands[0], staying == 0)?.text);
            self.declare(&mut out, &test.results);
            out.append(self.block(&test.blocks[staying], self.exits.landing(Jump::Break(test_label)))?);
            instructions = &instructions[position + 1..];
        }
        self.rest_of_block(&mut out, instructions, &block.exit, Jump::Continue(label))?;
        let head = match (counter, condition) {
            (Some([first, step]), condition) => format!("for ({first}; {}; {step})", condition.unwrap_or_default()),
            (None, Some(condition)) => format!("while {condition}"),
            (None, None) => "loop".to_owned(),
        };
        Ok((head, out))
    }

    /// The statements that declare and step a loop's counter.
    fn counter(&mut self, region: &Instruction, label: Label) -> WriteResult<Option<[String; 2]>> {
        let Some(counter) = self.plan.counters.get(&label) else { return Ok(None) };
        let position = region.blocks[0].parameters.iter().position(|&parameter| parameter == counter.parameter);
        let (Some(position), Some(step)) = (position, self.plan.definition(counter.next)) else { return Ok(None) };
        let kind = self.kind(counter.parameter);
        let first = self.value(region.operands[position], kind)?;
        let name = self.name_variable(counter.parameter);
        let step = self.operation(step)?.reinterpreted(kind);
        Ok(Some([format!("var {name} = {first}"), step.assigned_to(&name)]))
    }

    /// Finds the test for a loop's head: a first statement that is an `if`, one of whose arms only leaves the loop.
    /// Returns the position and label of the `if`, and the index of its other arm.
    fn opening_test(&self, body: &Block, repeat: Label) -> Option<(usize, Label, usize)> {
        let position = body.instructions.iter().position(|instruction| self.plan.is_statement(instruction))?;
        let Instruction { op: Op::If(label), ref blocks, .. } = body.instructions[position] else { return None };
        let only_leaves = |Block { instructions, exit, .. }: &Block| {
            instructions.is_empty()
                && exit.jump == Jump::Break(repeat)
                && self.variables.moves(self.plan, exit.jump, &exit.values).is_empty()
        };
        let leaving = blocks.iter().position(only_leaves).filter(|_| !self.exits.is_wrapped(label))?;
        Some((position, label, 1 - leaving))
    }
}
