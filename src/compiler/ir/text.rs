//! The IR's text form, for tests and debugging. Values are numbered in order of appearance, so that the text does not
//! depend on what earlier passes made and dropped.
//!
//! `%3` is a computed value, `7i32` a constant, `&x.0` the address of variable 0, `@table.1` that of global 1, and `L2` a
//! region's label. The number in `offset.4` is the stride, and in `load.4` and `store.4` the alignment.

use std::fmt::{self, Display, Formatter, Write};

use rustc_hash::FxHashMap;

use super::*;

impl Display for AddressSpace {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            AddressSpace::Private => "private",
            AddressSpace::Local => "local",
            AddressSpace::Global => "global",
            AddressSpace::Constant => "constant",
            AddressSpace::Generic => "generic",
        })
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Pointer(space) => write!(f, "{space}*"),
            _ => write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits()),
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (index, global) in self.globals.iter().enumerate() {
            write!(f, "{} @{}.{index}: {} bytes, align {}", global.space, global.name, global.size, global.align)?;
            if let Some(bytes) = &global.initializer {
                f.write_str(" = ")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            }
            for Relocation { offset, target, addend } in &global.relocations {
                write!(f, ", at {offset} @{}{addend:+}", target.0)?;
            }
            writeln!(f)?;
        }
        for (index, function) in self.functions.iter().enumerate() {
            if self.kernels.iter().any(|kernel| kernel.function.index() == index) {
                f.write_str("kernel ")?;
            }
            Printer::new(Some(self), function, f).function()?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Printer::new(None, self, f).function()
    }
}

/// One line of a function's text.
#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Header,
    Instruction(&'a Instruction),
    Exit(&'a Exit),
}

impl Line<'_> {
    /// Its text within `function`, and its line number there.
    pub(super) fn find_in(self, function: &Function, module: &Module) -> (usize, String) {
        let mut text = String::new();
        let printer = Printer { last_line: Some(self), ..Printer::new(Some(module), function, &mut text) };
        // The printer stops with an error after `last_line`.
        let _ = printer.function();
        (text.lines().count(), text.lines().last().unwrap_or_default().trim().to_owned())
    }

    fn is(self, other: Line) -> bool {
        match (self, other) {
            (Line::Header, Line::Header) => true,
            (Line::Instruction(a), Line::Instruction(b)) => std::ptr::eq(a, b),
            (Line::Exit(a), Line::Exit(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

struct Printer<'a> {
    module: Option<&'a Module>,
    function: &'a Function,
    out: &'a mut dyn Write,
    values: FxHashMap<Value, usize>,
    labels: FxHashMap<Label, usize>,
    last_line: Option<Line<'a>>,
}

impl<'a> Printer<'a> {
    fn new(module: Option<&'a Module>, function: &'a Function, out: &'a mut dyn Write) -> Self {
        Self { module, function, out, values: FxHashMap::default(), labels: FxHashMap::default(), last_line: None }
    }

    fn stop_if_last(&self, line: Line) -> fmt::Result {
        if self.last_line.is_some_and(|last| last.is(line)) { Err(fmt::Error) } else { Ok(()) }
    }

    fn function(mut self) -> fmt::Result {
        let parameters = self.definitions(&self.function.body.parameters);
        write!(self.out, "fn {}({parameters})", self.function.name)?;
        for (position, ty) in self.function.results.iter().enumerate() {
            write!(self.out, "{} {ty}", if position == 0 { " ->" } else { "," })?;
        }
        self.stop_if_last(Line::Header)?;
        writeln!(self.out, " {{")?;
        self.block(&self.function.body, 1)?;
        writeln!(self.out, "}}")
    }

    fn block(&mut self, block: &Block, depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for instruction in &block.instructions {
            let mut line = self.definitions(&instruction.results);
            if !line.is_empty() {
                line += " = ";
            }
            line += &self.operation(instruction);
            let line = [line, self.uses(&instruction.operands)].join(" ");
            write!(self.out, "{indent}{}", line.trim_end())?;
            self.stop_if_last(Line::Instruction(instruction))?;
            for inner in &instruction.blocks {
                if !inner.parameters.is_empty() {
                    let parameters = self.definitions(&inner.parameters);
                    write!(self.out, " as {parameters}")?;
                }
                writeln!(self.out, " {{")?;
                self.block(inner, depth + 1)?;
                write!(self.out, "{indent}}}")?;
            }
            writeln!(self.out)?;
        }
        let jump = match block.exit.jump {
            Jump::Break(label) => format!("break {}", self.label(label)),
            Jump::Continue(label) => format!("continue {}", self.label(label)),
            Jump::Goto(label) => format!("goto {}", self.label(label)),
            Jump::Return => "return".to_owned(),
            Jump::Unreachable => "unreachable".to_owned(),
        };
        let line = [jump, self.uses(&block.exit.values)].join(" ");
        writeln!(self.out, "{indent}{}", line.trim_end())?;
        self.stop_if_last(Line::Exit(&block.exit))
    }

    fn operation(&mut self, instruction: &Instruction) -> String {
        let access =
            |access: &MemoryAccess| format!("{}{}", access.align, if access.volatile { ".volatile" } else { "" });
        let name = match &instruction.op {
            Op::Unary(op) => format!("{op:?}"),
            Op::Binary(op) => format!("{op:?}"),
            Op::Compare(comparison) => format!("{comparison:?}"),
            Op::Convert(conversion) => format!("{conversion:?}"),
            Op::Offset { stride } => format!("offset.{stride}"),
            Op::Load(how) => format!("load.{}", access(how)),
            Op::Store(how) => format!("store.{}", access(how)),
            Op::Copy { bytes, align } => format!("copy.{align} {bytes} bytes"),
            Op::Zero { bytes, align } => format!("zero.{align} {bytes} bytes"),
            Op::Remark { remark, is_kept } => {
                // Without its span, the text stays the same when code only moves.
                let remark = match remark {
                    Remark::Clamped(subscript) => format!("clamped({:?}, {})", subscript.of, subscript.is_signed),
                    other => format!("{other:?}"),
                };
                format!("remark.{remark}{}", if *is_kept { ".kept" } else { "" })
            }
            Op::Atomic(op, Consistency::RELAXED) => format!("atomic({op:?})"),
            Op::Atomic(op, Consistency { order, scope, .. }) => format!("atomic({op:?}).{order:?}.{scope:?}"),
            Op::Barrier { scope, local, global } => {
                format!(
                    "barrier.{scope:?}{}{}",
                    if *local { ".local" } else { "" },
                    if *global { ".global" } else { "" }
                )
            }
            Op::WorkItem(query, dimension) => format!("{query:?}.{dimension}"),
            Op::Printf(call) => return format!("printf \"{}\"", call.format.escape_ascii()),
            Op::Call(id) => match self.module.and_then(|module| module.functions.get(id.index())) {
                Some(callee) => return format!("call {}", callee.name),
                None => format!("call #{}", id.0),
            },
            Op::Builtin(signature) => return format!("builtin {}", signature.name),
            Op::If(label) => return format!("if {}", self.label(*label)),
            Op::Switch { label, cases } => return format!("switch {} {cases:?}", self.label(*label)),
            Op::Loop { label, .. } => return format!("loop {}", self.label(*label)),
            Op::Scope(label) => return format!("scope {}", self.label(*label)),
            Op::Target(label) => return format!("target {}", self.label(*label)),
            other => format!("{other:?}"),
        };
        name.to_lowercase()
    }

    fn label(&mut self, label: Label) -> String {
        let next = self.labels.len();
        format!("L{}", self.labels.entry(label).or_insert(next))
    }

    fn definitions(&mut self, values: &[Value]) -> String {
        let each = values.iter().map(|&value| format!("{}: {}", self.value(value), self.function.ty(value)));
        each.collect::<Vec<_>>().join(", ")
    }

    fn uses(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&mut self, value: Value) -> String {
        let ty = self.function.ty(value);
        match self.function.definition(value) {
            Definition::Computed => {
                let next = self.values.len();
                format!("%{}", self.values.entry(value).or_insert(next))
            }
            Definition::Constant(bits) => match ty {
                Type::Bool => (bits != 0).to_string(),
                Type::Pointer(_) => "null".to_owned(),
                _ if ty.is_float() => format!("{:?}{ty}", eval::float_value(ty, bits)),
                _ => format!("{}{ty}", ty.sign_extend(bits)),
            },
            Definition::Undefined => "undefined".to_owned(),
            Definition::Variable(id) => {
                let variable = self.function.variables.get(id.index());
                format!("&{}.{}", variable.map_or("", |variable| &variable.name), id.0)
            }
            Definition::Global(id) => {
                let global = self.module.and_then(|module| module.globals.get(id.index()));
                format!("@{}.{}", global.map_or("", |global| &global.name), id.0)
            }
        }
    }
}
