//! Writes one function: its signature, and a statement for each instruction that needs one.

use super::control::Breakable;
use super::exits::Exits;
use super::interface::Interface;
use super::names::Namer;
use super::plan::Plan;
use super::signs::Signs;
use super::statement::Body;
use super::syntax::{Expression, F32, Kind, LANES};
use super::variables::Variables;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;

pub type WriteResult<T> = Result<T, Diagnostic>;

/// What a caller needs to know of a function.
#[derive(Clone, Default)]
pub struct Prototype {
    pub name: String,
    pub parameters: Vec<Kind>,
    pub results: Vec<Kind>,
    /// The name of the struct that holds the results, unless they fit a vector.
    pub record: Option<String>,
}

impl Prototype {
    pub fn result_type(&self) -> Option<String> {
        self.record.clone().or_else(|| Some(self.results.first()?.vector(self.results.len())))
    }
}

pub struct FunctionWriter<'a, 'm> {
    pub function: &'a Function,
    pub interface: &'a mut Interface<'m>,
    /// Indexed by function. Callees are written first, so theirs are complete.
    pub prototypes: &'a [Prototype],
    pub prototype: Prototype,
    pub is_entry: bool,
    pub plan: &'a Plan<'a>,
    pub variables: &'a Variables,
    pub exits: &'a Exits,
    pub signs: &'a Signs,
    pub namer: Namer,
    /// Indexed by value: the expression that refers to it, once it has a name.
    pub names: Vec<Option<Expression>>,
    pub breakables: Vec<Breakable>,
    /// The source of the statement being written.
    pub span: Span,
}

impl FunctionWriter<'_, '_> {
    /// Names the parameters, and returns their declarations.
    pub fn parameters(&mut self) -> Vec<String> {
        let parameters = &self.function.body.parameters;
        self.prototype.parameters = parameters.iter().map(|&parameter| self.kind(parameter)).collect();
        let declare = |&parameter: &Value| {
            let (name, kind) = (self.new_name(&[parameter], "argument"), self.kind(parameter));
            self.names[parameter.index()] = Some(Expression::primary(&name, kind));
            format!("{name}: {kind}")
        };
        parameters.iter().map(declare).collect()
    }

    pub fn body(&mut self) -> WriteResult<Body> {
        let mut body = self.block(&self.function.body, Exits::end_of(self.function))?;
        if let Some(ty) = self.prototype.result_type().filter(|_| !body.jumps) {
            body.jump(format!("return {ty}()"), Span::NONE);
        }
        Ok(body)
    }

    /// The WGSL type that a value is declared with.
    pub fn kind(&self, value: Value) -> Kind {
        match self.function.ty(value) {
            Type::Bool => Kind::Bool,
            Type::F32 => F32,
            _ => Kind::Number(self.signs.scalar(value)),
        }
    }

    /// A new identifier, named after the first of these values that has a name in the source.
    pub fn new_name(&mut self, values: &[Value], otherwise: &str) -> String {
        self.namer.name(values.iter().find_map(|&value| self.function.name_of(value)).unwrap_or(otherwise))
    }

    pub fn unsupported(&self) -> Diagnostic {
        Diagnostic::error(self.span, "this operation has no translation to WGSL")
    }

    /// Writes any instruction but a region.
    pub fn statement(&mut self, out: &mut Body, instruction: &Instruction) -> WriteResult<()> {
        let Instruction { op, operands, results, .. } = instruction;
        match *op {
            Op::Store(_) | Op::Atomic(AtomicOp::Store, _) => out.line(self.store(operands)?, self.span),
            Op::Atomic(AtomicOp::CompareExchange, _) => self.compare_exchange(out, instruction)?,
            // Kernels often name the wrong memory and work on GPUs, where local memory is always in order.
            Op::Barrier { global, .. } => {
                if global {
                    out.line("storageBarrier()".to_owned(), self.span);
                }
                out.line("workgroupBarrier()".to_owned(), self.span);
            }
            // WGSL has no fence. `orders` has refused the kernels in which one makes a difference.
            Op::Fence(..) => {}
            _ => {
                let expression = self.operation(instruction)?;
                if results.iter().any(|&result| self.plan.is_used(result)) {
                    self.bind(out, instruction, expression);
                } else if matches!(op, Op::Call(_) | Op::Atomic(AtomicOp::Update(_) | AtomicOp::Exchange, _)) {
                    out.line(expression.text, self.span);
                } else {
                    out.line(format!("_ = {expression}"), self.span);
                }
            }
        }
        Ok(())
    }

    /// Gives an instruction's results a `let`.
    fn bind(&mut self, out: &mut Body, instruction: &Instruction, mut expression: Expression) {
        let name = self.new_name(&instruction.results, "v");
        if let [result] = instruction.results[..] {
            expression = expression.reinterpreted(self.kind(result));
            self.names[result.index()] = Some(Expression::primary(&name, expression.kind));
        } else {
            let record = match instruction.op {
                Op::Call(callee) => Some(&self.prototypes[callee.index()]).filter(|callee| callee.record.is_some()),
                _ => None,
            };
            for (lane, result) in instruction.results.iter().enumerate() {
                self.names[result.index()] = Some(match record {
                    Some(callee) => Expression::primary(format!("{name}.s{lane}"), callee.results[lane]),
                    None => Expression::primary(format!("{name}.{}", &LANES[lane..=lane]), expression.kind),
                });
            }
        }
        out.line(format!("let {name} = {expression}"), self.span);
    }

    /// The statement that returns these values.
    pub fn returning(&mut self, values: &[Value]) -> WriteResult<String> {
        let kinds = self.prototype.results.clone();
        let lanes = self.values(values, &kinds)?;
        Ok(match &self.prototype.record {
            _ if lanes.is_empty() => "return".to_owned(),
            Some(record) => format!("return {}", Expression::call(record, &lanes, kinds[0])),
            None => format!("return {}", Expression::vector(lanes)),
        })
    }
}
