//! The type checker. `walk` visits the syntax tree, and the other modules hold the rules that build the typed tree.
//!
//! A rule never fails. It reports an error and gives an expression of type [`TypeId::ERROR`], which every other rule
//! accepts silently, so that one mistake gets one message.

mod attribute;
mod call;
mod cast;
mod conditional;
mod constant;
mod convert;
pub mod cxx;
mod demote;
mod derive;
mod float_suffix;
mod flow;
mod function;
mod hint;
mod implicit_double;
mod initializer;
mod intrinsic;
mod kernel;
mod marks;
mod missing_return;
mod operator;
mod overload;
mod place;
mod pointer;
mod printf;
mod scope;
pub mod survey;
mod tag;
mod variable;
mod walk;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::attribute::{Attribute, AttributeKind};
use self::convert::Purpose;
pub use self::float_suffix::with_float_fix;
use self::flow::Flow;
use self::initializer::{Designator, Init, Item, List};
use self::scope::Meaning;
use self::survey::Fact;
use self::tag::Enumeration;
use self::variable::Declaration;
use super::dialect::Dialect;
use super::limits::{MAX_ERRORS, MAX_EXPRESSION_DEPTH, MAX_OPERATIONS, MAX_WARNINGS};
use super::syntax::{Name, Recovery, StorageClass, SyntaxError, SyntaxTree, TagKind};
use super::tree::{Callee, Expr, ExprId, ExprKind, FunctionId, Program};
use super::types::{Qualified, TypeId, Types};
use crate::Target;
use crate::builtins::{Effects, Element, KnownOverloads};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::debug::DebugInfo;
use crate::options::BuildOptions;
use crate::pages::Pages;
use crate::preprocess::{Preprocessed, Symbol, Symbols};
use crate::source::{SourceMap, Span};

/// Gives the typed tree, unless an error was added to `diagnostics`. `syntax` is that of `source`, and is
/// freed as soon as it has been read.
pub fn translation_unit<'a>(
    source: &'a Preprocessed,
    syntax: SyntaxTree,
    options: &BuildOptions,
    target: &'a Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program<'a>> {
    let mut checker = Checker::new(source, options, target);
    walk::translation_unit(&syntax, &mut checker);
    drop(syntax);
    checker.finish(diagnostics)
}

/// Reports the errors of one unit, including its syntax errors. The unit may use what others define.
pub fn check(syntax: &SyntaxTree, options: &BuildOptions, target: &Target, diagnostics: &mut Vec<Diagnostic>) {
    let mut checker = Checker::new(syntax.source, options, target);
    walk::translation_unit(syntax, &mut checker);
    checker.finish(diagnostics);
}

/// [`translation_unit`] for the debugger: adds the unit to `info`, whose slots so far are for `first_slot` variables.
pub fn translation_unit_for_debugger<'a>(
    syntax: &SyntaxTree<'a>,
    options: &BuildOptions,
    target: &'a Target,
    (info, first_slot): (&mut DebugInfo, u32),
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program<'a>> {
    let marks = Some(marks::Marks::after(info).into());
    let mut checker = Checker { marks, ..Checker::new(syntax.source, options, target) };
    walk::translation_unit(syntax, &mut checker);
    if let Some(marks) = checker.marks.take().filter(|_| checker.error_count == 0) {
        checker.describe_unit(*marks, first_slot, info);
    }
    checker.finish(diagnostics)
}

struct Checker<'a> {
    pub program: Program<'a>,
    pub dialect: Dialect<'a>,
    pub scopes: scope::Scopes,
    /// The state of the function whose body is being checked, or `None` at file scope.
    pub flow: Option<Flow>,
    /// Whether `#pragma OPENCL FP_CONTRACT` is on for the operator being checked.
    pub fp_contract: bool,
    /// How many enclosing branches can never run, as in `if (0)`. Generated code has many, so division by zero and
    /// constant indices out of bounds get no warning in them.
    pub dead_branches: u32,
    /// The alignment that `#pragma pack` sets for the struct being defined.
    pub max_field_align: Option<u32>,
    /// By expression, how deeply a walk over it recurses. A chain such as `a + b + c` counts once, since a loop walks it.
    depths: Pages<u16>,
    symbols: &'a Symbols,
    sources: &'a SourceMap,
    /// Every function of each name, whatever scope declared it.
    functions: FxHashMap<Symbol, Vec<FunctionId>>,
    builtins: FxHashMap<Symbol, overload::Builtins>,
    known_overloads: Rc<KnownOverloads>,
    /// The names that have been reported as unknown types, so that each is reported once.
    unknown_types: FxHashSet<Symbol>,
    /// The values of each enumeration, keyed by its own type and by each typedef of it.
    enumerations: FxHashMap<TypeId, Rc<[i128]>>,
    /// Present in a build for the debugger.
    marks: Option<Box<marks::Marks>>,
    strings: printf::Strings,
    doubles: implicit_double::ImplicitDoubles,
    initialized_bytes: usize,
    repeated_initializers: u64,
    operations: usize,
    kernel_count: usize,
    diagnostics: Vec<Diagnostic>,
    error_count: usize,
    is_stopped: bool,
}

impl<'a> Checker<'a> {
    pub fn new(source: &'a Preprocessed, options: &BuildOptions, target: &'a Target) -> Self {
        let program = Program {
            types: Types::new(target.pointer_bytes),
            expressions: Pages::default(),
            variables: Vec::new(),
            functions: Vec::new(),
            definitions: Vec::new(),
            double_arithmetic: Vec::new(),
            relaxed_math: options.fast_relaxed_math,
            needs_rounded_divide_sqrt: options.correctly_rounded_divide_sqrt,
        };
        let mut checker = Self {
            program,
            dialect: Dialect::new(options, target),
            scopes: scope::Scopes::new(source.symbols.count()),
            flow: None,
            fp_contract: true,
            dead_branches: 0,
            max_field_align: None,
            depths: Pages::default(),
            symbols: &source.symbols,
            sources: &source.sources,
            functions: FxHashMap::default(),
            builtins: FxHashMap::default(),
            known_overloads: KnownOverloads::on(target),
            unknown_types: FxHashSet::default(),
            enumerations: FxHashMap::default(),
            marks: None,
            strings: printf::Strings::default(),
            doubles: implicit_double::ImplicitDoubles::default(),
            initialized_bytes: 0,
            repeated_initializers: 0,
            operations: 0,
            kernel_count: 0,
            diagnostics: Vec::new(),
            error_count: 0,
            is_stopped: false,
        };
        checker.predeclare();
        checker
    }

    /// The program, unless it has an error.
    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Program<'a>> {
        self.confirm_strings();
        self.review_double_constants();
        diagnostics.extend(self.diagnostics);
        (self.error_count == 0).then_some(self.program)
    }

    pub fn types(&self) -> &Types<'a> {
        &self.program.types
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.symbols.text(symbol)
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let repeats = |last: &Diagnostic| last.span == diagnostic.span && last.severity == diagnostic.severity;
        if self.is_stopped || self.diagnostics.last().is_some_and(repeats) {
            return;
        }
        if diagnostic.is_error() {
            self.error_count += 1;
        } else if self.diagnostics.len() - self.error_count >= MAX_WARNINGS {
            return;
        }
        self.diagnostics.push(diagnostic);
        // An editor wants the names after the errors too.
        if self.error_count == if self.scopes.log.is_some() { 30 * MAX_ERRORS } else { MAX_ERRORS } {
            self.is_stopped = true;
            let message = format!("checking stopped after {MAX_ERRORS} errors");
            self.diagnostics.push(Diagnostic::new(Severity::Note, Span::NONE, message));
        }
    }

    #[cold]
    fn report_syntax_error(&mut self, error: &SyntaxError) {
        self.report(error.diagnostic.clone());
        self.is_stopped |= error.recovery == Recovery::Stopped;
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, message));
    }

    /// Reports an error and stops checking.
    pub fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.is_stopped = true;
    }

    /// Stops if there are more than `most` of `what`.
    fn limit(&mut self, count: usize, most: usize, what: &str, span: Span) {
        if count > most && !self.is_stopped {
            self.stop(Diagnostic::error(span, format!("there are too many {what}: the limit is {most}")));
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// A placeholder for an expression whose error has been reported.
    pub fn error_expression(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Error, TypeId::ERROR, span)
    }

    /// Reports an error, and gives a placeholder for the expression.
    pub fn invalid(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.reject(Diagnostic::error(span, message))
    }

    /// Like [`Checker::invalid`], for an error that has a note or a hint.
    pub fn reject(&mut self, error: Diagnostic) -> ExprId {
        let span = error.span;
        self.report(error);
        self.error_expression(span)
    }

    pub fn is_error(&self, id: ExprId) -> bool {
        self.type_of(id) == TypeId::ERROR
    }

    pub fn type_of(&self, id: ExprId) -> TypeId {
        self.program.type_of(id)
    }

    pub fn span(&self, id: ExprId) -> Span {
        self.program[id].span
    }

    fn describe(&self, id: ExprId) -> String {
        self.types().describe(self.type_of(id))
    }

    pub fn constant(&mut self, ty: TypeId, bits: u64, span: Span) -> ExprId {
        let bits = bits & self.types().lane_type(ty).mask();
        self.add(ExprKind::Constant(bits), ty, span)
    }

    pub fn size_constant(&mut self, value: u32, span: Span) -> ExprId {
        self.constant(TypeId::of(self.types().size_element()), value.into(), span)
    }

    fn numeric_type(&mut self, element: Element, lanes: u8) -> TypeId {
        self.program.types.numeric_type(element, lanes)
    }

    /// Adds an expression, or the constant that it folds to.
    fn add(&mut self, kind: ExprKind, ty: impl Into<Qualified>, span: Span) -> ExprId {
        self.add_with_depth(0, kind, ty.into(), span)
    }

    /// Like [`Checker::add`], with a least `depth`. A statement expression needs it, since the expressions in its
    /// statements are not its operands.
    fn add_with_depth(&mut self, mut depth: u16, kind: ExprKind, ty: Qualified, span: Span) -> ExprId {
        let folded = self.fold(&kind, ty.ty);
        self.follow_implicit_doubles(&kind, ty.ty, folded.is_some());
        let kind = folded.map_or(kind, ExprKind::Constant);
        let mut has_effects = match &kind {
            ExprKind::Call(callee, _) if let Callee::Builtin(signature) = &**callee => {
                signature.effects() == Effects::Writes
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Call(..) | ExprKind::Statements(..) => true,
            _ => false,
        };
        kind.for_each_operand(|id| {
            let operand = &self.program[id];
            let extends_chain =
                matches!((&kind, &operand.kind), (ExprKind::Binary(_, left, _), ExprKind::Binary(..)) if *left == id);
            depth = depth.max(self.depths[id.0 as usize] + u16::from(!extends_chain));
            has_effects |= operand.has_effects();
        });
        if depth > MAX_EXPRESSION_DEPTH {
            let message = format!("this expression is more than {MAX_EXPRESSION_DEPTH} operations deep");
            self.stop(Diagnostic::error(span, message).with_hint("keep a part of it in a variable"));
            return self.error_expression(span);
        }
        if self.flow.is_some() {
            self.operations += self.types().lanes(ty.ty).map_or(1, |lanes| lanes.count);
            self.limit(self.operations, MAX_OPERATIONS, "operations, counting each lane of a vector", span);
        }
        self.program.expressions.push(Expr::new(kind, ty, span, has_effects));
        self.depths.push(depth);
        ExprId(self.program.expressions.len() as u32 - 1)
    }
}
