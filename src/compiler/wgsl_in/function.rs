//! Functions: their parameters, variables and calls.
//!
//! A WGSL value becomes a list of IR values:
//!
//! | WGSL value | IR values |
//! |---|---|
//! | A scalar, vector or matrix | Its lanes, column by column |
//! | An array or struct | The address of memory that holds it, and that nothing changes later |
//! | A pointer | The address. If it points to something of run-time size, also the bytes that are left in the buffer. |

use naga::valid::FunctionInfo;
use naga::{BuiltIn, Expression, GlobalVariable, Handle, TypeInner};
use rustc_hash::FxHashMap;

use super::interface::{Output, Source};
use super::pointers;
use super::types::{self, Shape};
use crate::ir::{
    AddressSpace, Builder, Function, Jump, Label, Op, Type, Value, Values, Variable, WorkItemQuery, traced,
};
use crate::passes::restore_visibility;
use crate::source::Span;

const PRIVATE_POINTER: Type = Type::Pointer(AddressSpace::Private);

pub struct Lowerer<'a, 'f> {
    pub source: Source<'a>,
    pub output: &'f mut Output,
    pub function: &'a naga::Function,
    pub info: &'a FunctionInfo,
    pub builder: Builder<'f>,
    /// By expression, its values, once it has been evaluated.
    pub evaluated: Vec<Option<Values>>,
    pub arguments: Vec<Values>,
    pub locals: Vec<Value>,
    /// The pointer to each module variable that this function uses, except those in `workgroup` memory.
    pub globals: FxHashMap<Handle<GlobalVariable>, Values>,
    /// Where to put a result that is an array or a struct.
    pub result_address: Option<Value>,
    /// The region that `break` leaves.
    pub break_to: Option<Label>,
    /// The scope around the innermost loop's body, which `continue` leaves.
    pub continue_to: Option<Label>,
}

/// Lowers a function that is not an entry point. Its IR parameters are the declared ones, then the module variables
/// that it uses, and then the address for its result if that is an array or a struct.
pub fn lower_helper(source: Source, output: &mut Output, handle: Handle<naga::Function>) -> Function {
    let (function, info) = (&source.module.functions[handle], &source.info[handle]);
    let span = source.locate(source.module.functions.get_span(handle));
    let mut lowered = Function::new(function.name.clone().unwrap_or_default(), &[], &[], span);
    let result = function.result.as_ref().map(|result| source.inner(result.ty));
    lowered.results = result.filter(|ty| Shape::of(ty).is_some()).map_or(Vec::new(), |ty| ir_types(source, ty));

    let mut lowerer = Lowerer::new(source, output, function, info, &mut lowered);
    for argument in &function.arguments {
        let stand_in = pointers::stand_in(source.module, argument);
        let values = lowerer.add_parameters(match stand_in {
            Some((_, variable)) => ir_types_of_variable(source, variable),
            None => ir_types(source, source.inner(argument.ty)),
        });
        lowerer.globals.extend(stand_in.map(|(handle, _)| (handle, values.clone())));
        lowerer.arguments.push(values);
    }
    for (handle, variable) in passed_variables(source, info) {
        let values = lowerer.add_parameters(ir_types_of_variable(source, variable));
        lowerer.globals.insert(handle, values);
    }
    if result.is_some_and(|ty| Shape::of(ty).is_none()) {
        lowerer.result_address = Some(lowerer.add_parameters(vec![PRIVATE_POINTER])[0]);
    }
    lowerer.finish();
    traced("restore_visibility", &mut lowered, restore_visibility);
    lowered
}

pub fn lower_entry_point<'a>(
    source: Source<'a>,
    output: &mut Output,
    entry: &'a naga::EntryPoint,
    info: &'a FunctionInfo,
    span: Span,
) -> Function {
    let mut lowered = Function::new(entry.name.clone(), &[], &[], span);
    let mut lowerer = Lowerer::new(source, output, &entry.function, info, &mut lowered);
    for (handle, variable) in source.bindings(info) {
        let types = ir_types_of_variable(source, variable);
        let mut values = lowerer.add_parameters(types[..1].to_vec());
        if types.len() > 1 {
            values.push(lowerer.builder.value(Op::BufferSize, &values, Type::I32));
        }
        lowerer.globals.insert(handle, values);
    }
    for (handle, variable) in source.used_variables(info).filter(|(_, it)| it.space == naga::AddressSpace::Private) {
        let initial = variable.init.map(|initializer| lowerer.constant(initializer));
        let address = lowerer.variable(variable.name.as_deref(), variable.ty, source.variable_span(handle), initial);
        lowerer.globals.insert(handle, Values::from_slice(&[address]));
    }
    for argument in &entry.function.arguments {
        let values = lowerer.input(argument.ty, argument.binding.as_ref());
        lowerer.arguments.push(values);
    }
    lowerer.finish();
    traced("restore_visibility", &mut lowered, restore_visibility);
    lowered
}

/// The module variables that a function receives as parameters.
fn passed_variables<'a>(
    source: Source<'a>,
    info: &'a FunctionInfo,
) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> {
    source.used_variables(info).filter(|(_, variable)| variable.space != naga::AddressSpace::WorkGroup)
}

/// The types of the IR values that a WGSL value of this type becomes.
pub fn ir_types(source: Source, ty: &TypeInner) -> Vec<Type> {
    match (ty, Shape::of(ty)) {
        (_, Some(shape)) => vec![shape.lane_type(); shape.lanes()],
        (TypeInner::Sampler { .. }, _) => vec![Type::I32],
        (TypeInner::Image { .. }, _) => vec![Type::Pointer(AddressSpace::Global)],
        (&TypeInner::Pointer { base, space }, _) => {
            let size = source.inner(base).is_dynamically_sized(&source.module.types).then_some(Type::I32);
            std::iter::once(Type::Pointer(types::address_space(space))).chain(size).collect()
        }
        _ => vec![PRIVATE_POINTER],
    }
}

fn ir_types_of_variable(source: Source, variable: &GlobalVariable) -> Vec<Type> {
    match variable.space {
        naga::AddressSpace::Handle => ir_types(source, source.inner(variable.ty)),
        space => ir_types(source, &TypeInner::Pointer { base: variable.ty, space }),
    }
}

impl<'a, 'f> Lowerer<'a, 'f> {
    fn new(
        source: Source<'a>,
        output: &'f mut Output,
        function: &'a naga::Function,
        info: &'a FunctionInfo,
        lowered: &'f mut Function,
    ) -> Self {
        Self {
            builder: Builder::new(lowered, output.module.size_type()),
            evaluated: vec![None; function.expressions.len()],
            source,
            output,
            function,
            info,
            arguments: Vec::new(),
            locals: Vec::new(),
            globals: FxHashMap::default(),
            result_address: None,
            break_to: None,
            continue_to: None,
        }
    }

    fn add_parameters(&mut self, types: Vec<Type>) -> Values {
        let values: Values = types.into_iter().map(|ty| self.builder.function.new_value(ty)).collect();
        self.builder.function.body.parameters.extend_from_slice(&values);
        values
    }

    fn finish(mut self) {
        let locals = &self.function.local_variables;
        for (handle, local) in locals.iter() {
            let initial = local.init.map(|initializer| self.values(initializer));
            let span = self.source.locate(locals.get_span(handle));
            let address = self.variable(local.name.as_deref(), local.ty, span, initial);
            self.locals.push(address);
        }
        self.block(&self.function.body);
        self.builder.finish();
    }

    fn variable(&mut self, name: Option<&str>, ty: Handle<naga::Type>, span: Span, initial: Option<Values>) -> Value {
        let (size, align) = self.source.size_and_align(ty);
        self.set_span(span);
        let address = self.builder.variable(name.unwrap_or_default(), size, align);
        match (initial, Shape::of(self.source.inner(ty))) {
            (None, None) => _ = self.builder.emit(Op::Zero { bytes: size, align }, &[address], &[]),
            (initial, _) => {
                let values = initial.unwrap_or_else(|| self.zero(ty));
                self.store(address, &naga::proc::TypeResolution::Handle(ty), &values);
            }
        }
        address
    }

    /// Memory for an array or struct value. It is not declared, because `continuing` may use it outside its block.
    pub fn temporary(&mut self, ty: Handle<naga::Type>) -> Value {
        let (size, align) = self.source.size_and_align(ty);
        self.builder.function.new_variable(Variable { name: String::new(), size, align, span: self.builder.span })
    }

    /// Gives this span to the instructions that are added from now on, unless it is `Span::NONE`.
    pub fn set_span(&mut self, span: Span) {
        if !span.is_none() {
            self.builder.span = span;
        }
    }

    /// A parameter of an entry point: a built-in value, or a struct of them.
    fn input(&mut self, ty: Handle<naga::Type>, binding: Option<&naga::Binding>) -> Values {
        if let TypeInner::Struct { members, .. } = self.source.inner(ty) {
            let parts: Vec<Values> = members.iter().map(|it| self.input(it.ty, it.binding.as_ref())).collect();
            return self.compose(ty, &parts);
        }
        let Some(&naga::Binding::BuiltIn(builtin)) = binding else { return self.zero(ty) };
        let (query, dimensions) = match builtin {
            BuiltIn::GlobalInvocationId => (WorkItemQuery::GlobalId, 3),
            BuiltIn::LocalInvocationId => (WorkItemQuery::LocalId, 3),
            BuiltIn::WorkGroupId => (WorkItemQuery::GroupId, 3),
            BuiltIn::WorkGroupSize => (WorkItemQuery::LocalSize, 3),
            BuiltIn::NumWorkGroups => (WorkItemQuery::GroupCount, 3),
            BuiltIn::LocalInvocationIndex => (WorkItemQuery::LocalLinearId, 1),
            BuiltIn::NumSubgroups => (WorkItemQuery::SubGroupCount, 1),
            BuiltIn::SubgroupId => (WorkItemQuery::SubGroupId, 1),
            BuiltIn::SubgroupSize => (WorkItemQuery::MaxSubGroupSize, 1),
            BuiltIn::SubgroupInvocationId => (WorkItemQuery::SubGroupLocalId, 1),
            _ => return self.zero(ty),
        };
        (0..dimensions).map(|dimension| self.builder.work_item(query, dimension, Type::I32)).collect()
    }

    pub fn call(&mut self, callee: Handle<naga::Function>, arguments: &[Handle<Expression>]) -> Values {
        let declaration = &self.source.module.functions[callee];
        let mut operands = Values::new();
        for (&argument, parameter) in arguments.iter().zip(&declaration.arguments) {
            if pointers::stand_in(self.source.module, parameter).is_some() {
                operands.extend(self.values(pointers::real_argument(self.function, argument)));
                continue;
            }
            let values = self.values(argument);
            // A callee takes an array or a struct in private memory, so a constant one is copied there.
            if self.builder.ty(values[0]) == Type::Pointer(AddressSpace::Constant) {
                operands.extend(self.load(values[0], &naga::proc::TypeResolution::Handle(parameter.ty)));
            } else {
                operands.extend(values);
            }
        }
        for (handle, _) in passed_variables(self.source, &self.source.info[callee]) {
            operands.extend_from_slice(&self.globals[&handle]);
        }
        let in_memory = declaration.result.as_ref().filter(|result| Shape::of(self.source.inner(result.ty)).is_none());
        let result_address = in_memory.map(|result| self.temporary(result.ty));
        operands.extend(result_address);
        let id = self.output.functions[callee.index()];
        let mut results = self.builder.emit(Op::Call(id), &operands, &self.output.module.function(id).results);
        results.extend(result_address);
        results
    }

    pub fn return_value(&mut self, result: Option<Handle<Expression>>) {
        let mut values = result.map(|result| self.values(result)).unwrap_or_default();
        if let Some((address, result)) = self.result_address.zip(result) {
            self.store(address, &self.info[result].ty, &std::mem::take(&mut values));
        }
        self.builder.exit(Jump::Return, &values);
    }
}
