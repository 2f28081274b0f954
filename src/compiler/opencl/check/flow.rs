//! Jumps: labels, `case`, `break`, `continue` and `return`, and the rule that no jump may enter a statement expression.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Name, Purpose};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::opencl::limits::MAX_LABELS;
use crate::opencl::tree::{Case, ExprId, ExprKind, FunctionId, LabelId, LoopExits, Statement, Switch, VariableId};
use crate::opencl::types::{Arithmetic, TypeId};
use crate::preprocess::Symbol;
use crate::source::Span;
use clscope_base::sort::sort;

/// The state of the function whose body is being checked.
pub struct Flow {
    pub function: FunctionId,
    pub(super) parameters: Vec<VariableId>,
    pub(super) local_variables: Vec<VariableId>,
    pub(super) is_unstructured: bool,
    /// The index of the first expression in the body.
    pub(super) first_expression: usize,
    /// The calls of `__builtin_unreachable` and `__builtin_trap`.
    pub(super) noreturn_calls: FxHashSet<ExprId>,
    /// The selectors of the switches that have a case for each value of their enumeration.
    pub(super) exhaustive_switches: FxHashSet<ExprId>,
    /// The open loops and switches, outermost first.
    enclosing: Vec<Enclosing>,
    /// The open statement expressions, each by its number.
    expressions: Vec<u32>,
    labels: FxHashMap<Symbol, Label>,
    gotos: Vec<(Name, Vec<u32>)>,
    /// The labels, and the cases that are lowered as labels.
    target_count: usize,
    next_number: u32,
}

enum Enclosing {
    Loop(LoopExits),
    Switch(OpenSwitch),
}

struct OpenSwitch {
    element: Element,
    /// The values of the selector's type, if it is an enumeration.
    enumerators: Option<Rc<[i128]>>,
    expression_depth: usize,
    /// Maps each case's first value to its last value, its label and its span.
    cases: BTreeMap<i128, (i128, LabelId, Span)>,
    default: Option<(LabelId, Span)>,
}

struct Label {
    id: LabelId,
    /// Where it is defined, and the number of the innermost statement expression around it.
    definition: Option<(Span, Option<u32>)>,
}

impl Flow {
    pub(super) fn new(function: FunctionId) -> Self {
        let (parameters, local_variables, enclosing, expressions, labels, gotos) = Default::default();
        let (target_count, next_number, is_unstructured, noreturn_calls, exhaustive_switches) = Default::default();
        Self {
            function,
            parameters,
            local_variables,
            is_unstructured,
            first_expression: 0,
            noreturn_calls,
            exhaustive_switches,
            enclosing,
            expressions,
            labels,
            target_count,
            gotos,
            next_number,
        }
    }

    fn number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }

    fn label(&mut self, name: Name) -> &mut Label {
        let id = LabelId(self.number());
        self.labels.entry(name.symbol).or_insert(Label { id, definition: None })
    }

    fn switch(&mut self) -> Option<&mut OpenSwitch> {
        let innermost = self
            .enclosing
            .iter_mut()
            .rev()
            .find_map(|it| if let Enclosing::Switch(switch) = it { Some(switch) } else { None });
        innermost.filter(|switch| switch.expression_depth == self.expressions.len())
    }

    pub fn begin_loop(&mut self) {
        self.enclosing.push(Enclosing::Loop(LoopExits::default()));
    }

    pub fn end_loop(&mut self) -> LoopExits {
        if let Some(Enclosing::Loop(exits)) = self.enclosing.pop() { exits } else { LoopExits::default() }
    }

    pub fn goto(&mut self, name: Name) -> Statement {
        self.is_unstructured = true;
        self.gotos.push((name, self.expressions.clone()));
        Statement::Goto(self.label(name).id)
    }

    pub fn begin_statement_expression(&mut self) {
        let number = self.number();
        self.expressions.push(number);
    }
}

impl Checker<'_> {
    pub fn flow(&mut self) -> &mut Flow {
        self.flow.as_mut().expect("statements occur only within a function")
    }

    pub fn define_label(&mut self, name: Name) -> Statement {
        self.scopes.note(name, super::Fact::Label);
        let within = self.flow().expressions.last().copied();
        let label = self.flow().label(name);
        let id = label.id;
        if let Some((previous, _)) = label.definition.replace((name.span, within)) {
            self.report_redefinition(name, previous, "");
        }
        self.count_targets(1, name.span);
        Statement::Label(id)
    }

    fn count_targets(&mut self, added: usize, span: Span) {
        self.flow().target_count += added;
        let count = self.flow().target_count;
        self.limit(count, MAX_LABELS, "labels in this function", span);
    }

    pub(super) fn check_jumps(&mut self, flow: &Flow) {
        for (name, expressions) in &flow.gotos {
            match flow.labels[&name.symbol].definition {
                None => self.error(name.span, format!("use of undeclared label '{}'", self.text(name.symbol))),
                Some((_, Some(within))) if !expressions.contains(&within) => {
                    self.error(name.span, "cannot jump into a statement expression")
                }
                Some(_) => {}
            }
        }
    }

    /// Records that `call` never returns.
    pub(super) fn record_noreturn(&mut self, call: ExprId) -> ExprId {
        if let Some(flow) = &mut self.flow {
            flow.noreturn_calls.insert(call);
        }
        call
    }

    pub fn break_statement(&mut self, span: Span) -> Statement {
        match self.flow().enclosing.last_mut() {
            Some(Enclosing::Loop(exits)) => exits.has_break = true,
            Some(Enclosing::Switch(_)) => {}
            None => self.error(span, "'break' statement not in loop or switch statement"),
        }
        Statement::Break
    }

    pub fn continue_statement(&mut self, span: Span) -> Statement {
        match self.flow().enclosing.iter_mut().rfind(|it| matches!(it, Enclosing::Loop(_))) {
            Some(Enclosing::Loop(exits)) => exits.has_continue = true,
            _ => self.error(span, "'continue' statement not in loop statement"),
        }
        Statement::Continue
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Statement {
        let id = self.flow().function;
        let (name, result) = (self.program[id].name, self.program[id].result);
        let value = value.map(|value| self.rvalue(value));
        match (value, self.types().is_void(result)) {
            (Some(value), false) => return Statement::Return(Some(self.coerce(value, result, Purpose::Return)), span),
            (Some(value), true) if !self.is_error(value) && !self.types().is_void(self.type_of(value)) => {
                self.error(span, format!("void function '{name}' should not return a value"));
            }
            (None, false) if result != TypeId::ERROR => {
                self.error(span, format!("non-void function '{name}' should return a value"))
            }
            _ => {}
        }
        Statement::Return(value, span)
    }

    /// Returns the selector, promoted.
    pub fn begin_switch(&mut self, selector: ExprId) -> ExprId {
        let selector = self.rvalue(selector);
        let enumerators = self.enumerations.get(&self.type_of(selector)).cloned();
        let selector = self.promote(selector);
        let element = self.types().integer(self.type_of(selector));
        if element.is_none() && !self.is_error(selector) {
            self.error(self.span(selector), format!("a switch requires an integer, not {}", self.describe(selector)));
        }
        let (element, expression_depth) = (element.unwrap_or(Element::Long), self.flow().expressions.len());
        let switch = OpenSwitch { element, enumerators, expression_depth, cases: BTreeMap::new(), default: None };
        self.flow().enclosing.push(Enclosing::Switch(switch));
        selector
    }

    /// `case first ... last:`, or `default:` if there are no values.
    pub fn case(&mut self, values: Option<(i128, i128)>, span: Span) -> Statement {
        let label = LabelId(self.flow().number());
        let Some(switch) = self.flow().switch() else {
            self.error(span, "this label is not in a switch statement");
            return Statement::Case(label);
        };
        let converted =
            |value: i128| switch.element.integer_value(value as u64 & u64::MAX >> (64 - switch.element.width()));
        let clash = match values.map(|(first, last)| (converted(first), converted(last))) {
            None => switch
                .default
                .replace((label, span))
                .map(|(_, at)| ("multiple default labels in one switch".to_owned(), at)),
            Some((first, last)) if first > last => None,
            Some((first, last)) => {
                let overlap = switch.cases.range(..=last).next_back().filter(|(_, other)| other.0 >= first);
                let clash =
                    overlap.map(|(&other, &(_, _, at))| (format!("duplicate case value '{}'", first.max(other)), at));
                switch.cases.insert(first, (last, label, span));
                clash
            }
        };
        if let Some((message, previous)) = clash {
            self.report(Diagnostic::error(span, message).with_note(previous, "previous case is here"));
        }
        Statement::Case(label)
    }

    pub fn end_switch(&mut self, selector: ExprId, body: Vec<Statement>, span: Span) -> Option<Statement> {
        let Some(Enclosing::Switch(open)) = self.flow().enclosing.pop() else { return None };
        let bits = |value: i128| value as u64 & u64::MAX >> (64 - open.element.width());
        let cases: Vec<Case> = open
            .cases
            .iter()
            .map(|(&first, &(last, label, _))| Case { first: bits(first), last: bits(last), label })
            .collect();
        let has_case = |value: &i128| open.cases.range(..=*value).next_back().is_some_and(|(_, case)| case.0 >= *value);
        if open.enumerators.as_ref().is_some_and(|values| values.iter().all(has_case)) {
            self.flow().exhaustive_switches.insert(selector);
        }
        let default = open.default.map(|(label, _)| label);
        let mut outermost: Vec<u32> =
            body.iter().filter_map(|it| if let Statement::Case(label) = it { Some(label.0) } else { None }).collect();
        sort(&mut outermost);
        let has_nested_labels =
            cases.iter().map(|case| case.label).chain(default).any(|label| outermost.binary_search(&label.0).is_err());
        self.flow().is_unstructured |= has_nested_labels;
        self.count_targets(if has_nested_labels { cases.len() } else { 0 }, span);
        Some(Statement::Switch(Box::new(Switch { selector, cases, default, body, has_nested_labels, span })))
    }

    /// `({ … })`. `first` is the index of the first expression that was added within it.
    pub fn end_statement_expression(&mut self, mut statements: Vec<Statement>, first: usize, span: Span) -> ExprId {
        self.flow().expressions.pop();
        let value = if let Some(&Statement::Expression(value)) = statements.last() { Some(value) } else { None };
        statements.truncate(statements.len() - usize::from(value.is_some()));
        let depth =
            self.program.expressions_from(first).map(|inner| self.depths[inner.0 as usize] + 1).max().unwrap_or(0);
        let ty = value.map_or(TypeId::VOID, |value| self.type_of(value));
        self.add_with_depth(depth, ExprKind::Statements(statements.into(), value), ty.into(), span)
    }
}
