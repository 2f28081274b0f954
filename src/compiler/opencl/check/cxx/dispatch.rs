//! What is chosen at run time: the callee behind a pointer or a virtual function, a dynamic type, and whether a handler
//! fits. The IR has no indirect call, so each such choice is a *dispatcher*, a function that compares a number with every
//! value that the program can give it. Its body is written once all of those are known. Inlining often removes it.
//!
//! A pointer to a function is the number of its instance. A polymorphic object starts with a *mark*, which numbers its
//! class and its offset in the whole object.

use std::rc::Rc;

use super::argument::Operands;
use super::fit::Allowed;
use super::{Checked, ClassId, Cxx, InstanceId, Job, Kind, Operand, Ty, Value, error, host_only};
use crate::builtins::Element;
use crate::ir::{AddressSpace, InlineHint, Op, Values};
use crate::opencl::cxx::syntax::{DESTRUCTOR, Flag};
use crate::opencl::tree::*;
use crate::opencl::types::{Qualified, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

/// The comment on each gives the parameters of its dispatcher, and any result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dispatch {
    /// A pointer to a function of this type, and the arguments.
    Pointer(Ty),
    /// The function's own.
    Virtual(InstanceId),
    /// A mark → the distance to this class, or [`NO_MATCH`].
    Cast(ClassId),
    /// A mark → the address of its `type_info`.
    TypeInfo,
    /// The number of an exception's type → the offset of what a handler of this type sees, or [`NO_MATCH`].
    Catch(Ty),
}

pub(super) const NO_MATCH: i64 = i64::MIN;

/// The numbers of the host's functions and marks start here, so that the device never takes one for its own.
const FIRST_HOST_NUMBER: u64 = 0x40_0000;

#[derive(Clone, Copy)]
enum Answer {
    /// With how far to move `this`.
    Call(InstanceId, i64),
    Number(i64),
    TypeInfo(ClassId),
}

impl<'a> Cxx<'a> {
    /// The number that stands for an entry of one of the checker's tables. It is never 0.
    pub(super) fn number_of(&self, index: usize) -> u64 {
        index as u64 + if self.is_host_pass() { FIRST_HOST_NUMBER } else { 1 }
    }

    pub(super) fn function_at(&self, pointer: u64) -> Option<InstanceId> {
        let index = pointer.checked_sub(self.number_of(0))?;
        (index < self.known.instances.len() as u64).then_some(InstanceId(index as u32))
    }

    /// The bits of a pointer to `id`, which is called as a function of type `ty`.
    pub(super) fn take_address(&mut self, id: InstanceId, ty: Ty) -> u64 {
        let ty = self.as_called(ty);
        self.known.addresses_taken.entry(ty).or_default().extend((!self.frame.is_search).then_some(id.0));
        self.number_of(id.0 as usize)
    }

    /// Host code casts between functions that differ only in their pointers' types, as for `qsort`.
    fn as_called(&mut self, ty: Ty) -> Ty {
        let (Kind::Function(result, list), true) = (self.kind(ty), self.is_host_pass()) else { return ty };
        let any = self.pointer_to(Ty::VOID);
        let erased = |ty: Ty| match self.pointee(ty).or(self.referent(ty)) {
            Some(to) if !self.is_function(to) => any,
            _ => ty.plain(),
        };
        let (result, parameters) = (erased(result), self.parameter_list(list).iter().copied().map(erased).collect());
        self.function_type(result, parameters)
    }

    /// `pointer` points to a function of type `ty`.
    pub(super) fn call_through(
        &mut self,
        pointer: Value,
        ty: Ty,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Value> {
        let Kind::Function(result, list) = self.kind(ty) else {
            return Err(error(span, format!("a value of type {} cannot be called", self.describe(pointer.ty))));
        };
        let parameters = self.parameter_list(list);
        if arguments.len() != parameters.len() {
            return Err(error(span, format!("this function takes {} arguments", parameters.len())));
        }
        if let Some(function) = self.known_bits(pointer.id).and_then(|bits| self.function_at(bits))
            && self[function].object.is_none()
            && self.type_of_function(function) == Ok(ty)
        {
            return self.invoke(function, None, arguments, span);
        }
        let mut operands = Operands::new(vec![pointer.id]);
        for (argument, &parameter) in arguments.into_iter().zip(&*parameters) {
            operands.values.push(self.pass_argument(argument, parameter, Allowed::Implicit)?);
        }
        self.order_as_gcc(&mut operands, 1);
        let dispatch = Dispatch::Pointer(self.as_called(ty));
        let function = self.dispatcher(dispatch, span)?;
        self.add_call(Callee::Function(function), operands, result, span)
    }

    /// Asks a dispatcher that takes only a number.
    pub(super) fn ask(&mut self, dispatch: Dispatch, number: ExprId, span: Span) -> Checked<ExprId> {
        let function = self.dispatcher(dispatch, span)?;
        Ok(self.c.add(ExprKind::call(Callee::Function(function), vec![number]), self.c.program[function].result, span))
    }

    pub(super) fn dispatcher(&mut self, dispatch: Dispatch, span: Span) -> Checked<FunctionId> {
        if self.will_run() {
            self.frame.outcome.dispatches.push((dispatch, span));
        }
        if let Some(&function) = self.known.dispatchers.get(&dispatch) {
            return Ok(function);
        }
        let (first, rest, result) = match dispatch {
            Dispatch::Pointer(ty) if let Kind::Function(result, list) = self.kind(ty) => {
                (Ty::UNSIGNED_LONG, self.parameter_list(list), result)
            }
            Dispatch::Virtual(id) => {
                (self.pointer_to(Ty::VOID), self[id].parameters.clone(), self.result_type(id, span)?)
            }
            Dispatch::TypeInfo => (Ty::LONG, Rc::default(), self.pointer_to(Ty::VOID)),
            _ => (Ty::LONG, Rc::default(), Ty::LONG),
        };
        let (mut parameters, passed_result) = (Vec::new(), self.as_passed(result, span)?);
        for &ty in [first].iter().chain(&*rest).chain((passed_result != result).then_some(&result)) {
            let lowered = self.as_passed(ty, span).and_then(|ty| self.lower_complete(ty, span))?;
            parameters.push(Parameter { name: "", ty: Qualified::from(lowered).in_space(AddressSpace::Private), span });
        }
        let (result, blank) = (self.lower_result(result, span)?, super::define::blank_function("dispatch", Span::NONE));
        let inline = if self.is_host_pass() { InlineHint::None } else { InlineHint::Always };
        let function = self.add_function(Function { result, parameters, inline, ..blank }, None);
        self.known.dispatchers.insert(dispatch, function);
        Ok(function)
    }

    /// Each number that a dispatcher may be given, as far as is known, with its answer.
    fn cases(&mut self, dispatch: Dispatch, span: Span) -> Checked<Vec<(u64, Answer)>> {
        let (mut cases, marks) = (Vec::new(), self.known.marks.clone().into_iter().enumerate());
        match dispatch {
            Dispatch::Pointer(ty) => {
                let taken = self.known.addresses_taken.get(&ty).into_iter().flatten();
                cases.extend(taken.map(|&index| (index as usize, Answer::Call(InstanceId(index), 0))));
            }
            Dispatch::Virtual(method) => {
                for (index, (class, offset)) in marks {
                    let found = self.overrider(class, offset, method, span)?;
                    let found = found.filter(|&(id, _)| !self[id].declared.has(Flag::Pure));
                    cases.extend(found.map(|(id, at)| (index, Answer::Call(id, i64::from(at) - i64::from(offset)))));
                }
            }
            Dispatch::Cast(to) => cases.extend(marks.filter_map(|(index, (class, offset))| {
                Some((index, Answer::Number(i64::from(self.locate_part(class, to)?.1) - i64::from(offset))))
            })),
            Dispatch::TypeInfo => cases.extend(marks.map(|(index, (class, _))| (index, Answer::TypeInfo(class)))),
            Dispatch::Catch(handled) => {
                for (index, thrown) in self.known.thrown.clone().into_iter().enumerate() {
                    cases.extend(self.handles(handled, thrown, span)?.map(|offset| (index, Answer::Number(offset))));
                }
            }
        }
        cases.retain(
            |case| !matches!(case.1, Answer::Call(id, _) if !self.runs_here(id) || self[id].declared.has(Flag::Global)),
        );
        Ok(cases.into_iter().map(|(index, answer)| (self.number_of(index), answer)).collect())
    }

    /// The functions that a dispatcher may call, as far as is known.
    pub(super) fn targets(&mut self, dispatch: Dispatch, span: Span) -> Checked<Vec<InstanceId>> {
        let cases = self.cases(dispatch, span)?.into_iter();
        let mut targets: Vec<_> =
            cases.filter_map(|it| if let Answer::Call(id, _) = it.1 { Some(id) } else { None }).collect();
        targets.retain(|&id| !self.is_dispatched_again(dispatch, id));
        targets.iter().try_for_each(|&id| self.request(id, span))?;
        Ok(targets)
    }

    /// Whether `id` is a virtual function behind a pointer to a member.
    fn is_dispatched_again(&mut self, dispatch: Dispatch, id: InstanceId) -> bool {
        matches!(dispatch, Dispatch::Pointer(_)) && self.is_virtual(id)
    }

    /// Gives a dispatcher its body, once every function is checked.
    pub(super) fn finish_dispatcher(&mut self, dispatch: Dispatch, span: Span, kernels: &[InstanceId]) -> Checked {
        let (function, cases) = (self.known.dispatchers[&dispatch], self.cases(dispatch, span)?);
        let is_of_known_function = matches!(dispatch, Dispatch::Pointer(_)) && self.job == Job::Kernels;
        let mut received = kernels.iter().flat_map(|&kernel| self[kernel].parameters.iter());
        if is_of_known_function
            && (cases.is_empty() || received.any(|&ty| self.pointee(ty).map(Dispatch::Pointer) == Some(dispatch)))
        {
            return Err(host_only(span, "a call through a pointer that comes from the host"));
        }
        // Its instructions take the position of each call.
        let (at, declared) = (Span::NONE, self.c.program[function].parameters.clone());
        let parameters: Vec<_> = declared.iter().map(|it| self.scratch(it.ty.ty, at)).collect();
        let values: Vec<_> = parameters.iter().map(|&parameter| self.load(parameter, at)).collect();
        let number = if let Dispatch::Virtual(_) = dispatch { self.mark_at(values[0])? } else { values[0] };
        let (held, mut arms) = (self.scratch(self.c.type_of(number), at), Vec::new());
        for (own, answer) in cases {
            let (held, own) = (self.load(held, at), self.c.constant(self.c.type_of(number), own, at));
            let (condition, value) = (self.test(Punct::EqEq, held, own), self.answer(dispatch, answer, &values, span)?);
            arms.push(Arm { condition, body: Statement::Return(Some(value), at), span: at });
        }
        let otherwise = match dispatch {
            // A pointer to anything else would be undefined behaviour, so the last needs no test.
            _ if is_of_known_function => arms.pop().map(|arm| arm.body),
            Dispatch::Cast(_) | Dispatch::Catch(_) => Some(Statement::Return(Some(self.long(NO_MATCH, at)), at)),
            _ => Some(Statement::Expression(self.bad_call())),
        };
        let mut statements =
            vec![Statement::Declare(held, Some(Initializer { values: vec![(0, number)], has_gaps: false }))];
        statements.extend(if arms.is_empty() { otherwise } else { Some(Statement::If(arms, otherwise.map(Box::new))) });
        let body =
            Body { parameters, statements, local_variables: Vec::new(), is_unstructured: false, expressions: None };
        self.c.program.functions[function.0 as usize].body = Some(body);
        self.confirm(())
    }

    fn answer(&mut self, dispatch: Dispatch, answer: Answer, values: &[ExprId], span: Span) -> Checked<ExprId> {
        let (id, distance) = match answer {
            Answer::Number(number) => return Ok(self.long(number, Span::NONE)),
            Answer::TypeInfo(class) => return self.type_info(self[class].ty, span).and_then(|it| self.address(it)),
            Answer::Call(id, distance) => (id, distance),
        };
        let mut operands = values.to_vec();
        match (dispatch, self[id].object.and_then(|object| self.as_class(object))) {
            (Dispatch::Virtual(_), _) => operands[0] = self.moved(values[0], distance, self.c.type_of(values[0])),
            // A lambda that captures nothing does not use its closure.
            (_, Some(class)) if self[class].is_closure => operands[0] = self.constant(Ty::NULL, 0, Span::NONE)?.id,
            _ => drop(operands.remove(0)),
        }
        let callee = match self.known.dispatchers.get(&Dispatch::Virtual(id)).copied() {
            Some(function) if self.is_dispatched_again(dispatch, id) => function,
            _ => self.lowered_function(id, span)?,
        };
        self.known.calls.push((self.known.dispatchers[&dispatch], callee));
        let result = self.c.program[callee].result;
        let call = self.c.add(ExprKind::call(Callee::Function(callee), operands), result, Span::NONE);
        // An overrider may return a pointer to a derived class.
        let Dispatch::Virtual(method) = dispatch else { return Ok(call) };
        let leads_to = |id: InstanceId| self[id].result.and_then(|ty| self.pointee(ty).or(self.referent(ty)));
        match leads_to(id).zip(leads_to(method)).filter(|_| self[id].name().text != DESTRUCTOR) {
            Some((own, wanted)) => {
                let (own, wanted) = (self.pointer_to(own), self.pointer_to(wanted));
                self.convert(Value::prvalue(call, own), wanted)
            }
            None => Ok(call),
        }
    }

    fn bad_call(&mut self) -> ExprId {
        let (intrinsic, is_host) = (self.toolkit.intrinsic, self.is_host_pass());
        let emit = move |builder: &mut crate::ir::Builder, _: &[crate::ir::Value]| -> Values {
            match is_host {
                true => builder.emit(Op::Opaque("__clscope_bad_call".into()), &[], &[]),
                false => intrinsic(builder, "__clscope_trap", &[], Element::Void, &[]),
            }
        };
        self.c.add(ExprKind::call(Callee::Emitted(Rc::new(emit)), vec![]), TypeId::VOID, Span::NONE)
    }
}
