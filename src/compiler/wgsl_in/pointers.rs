//! Supports WGSL's `unrestricted_pointer_parameters`, which naga parses but will not validate, by hiding them from
//! naga.
//!
//! - Each parameter that points to `workgroup`, `storage` or `uniform` memory gets a *stand-in*: a new module variable
//!   of the same type and address space. The function's body uses the stand-in, so naga checks the body by the right
//!   rules.
//! - The parameter itself becomes a `u32`, and each call passes a literal as a *placeholder*. The real argument stays
//!   in the caller as a named expression, whose name has the placeholder's number. Names survive when naga compacts a
//!   module; handles do not.
//! - Lowering undoes both: it passes the real argument, and maps the stand-in to the parameter.

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Literal, Module, Statement, TypeInner};

use super::{Result, locate};
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

/// The first character of each name that this module makes. No identifier starts with it.
const MARK: char = '*';

/// A call's argument for a parameter with a stand-in, whose type naga can no longer check.
pub struct PointerArgument {
    /// An index into the module's functions followed by its entry points.
    caller: usize,
    pointer: Handle<Expression>,
    expected: Handle<naga::Type>,
    span: naga::Span,
}

pub fn is_stand_in(variable: &GlobalVariable) -> bool {
    variable.name.as_ref().is_some_and(|name| name.starts_with(MARK))
}

/// The stand-in for a parameter, if it has one.
pub fn stand_in<'a>(
    module: &'a Module,
    parameter: &naga::FunctionArgument,
) -> Option<(Handle<GlobalVariable>, &'a GlobalVariable)> {
    let name = parameter.name.as_ref().filter(|name| name.starts_with(MARK))?;
    module.global_variables.iter().find(|(_, variable)| variable.name.as_ref() == Some(name))
}

/// The pointer that a placeholder stands for.
pub fn real_argument(caller: &Function, placeholder: Handle<Expression>) -> Handle<Expression> {
    let Expression::Literal(Literal::U32(number)) = caller.expressions[placeholder] else {
        unreachable!("every argument for a stand-in is a placeholder")
    };
    let wanted = format!("{MARK}{number}");
    *caller.named_expressions.iter().find(|(_, name)| **name == wanted).expect("naga keeps named expressions").0
}

pub fn replace_pointer_parameters(module: &mut Module) -> Vec<PointerArgument> {
    let replaced = add_stand_ins(module);
    let mut passed = Vec::new();
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for (caller, function) in helpers.chain(module.entry_points.iter_mut().map(|it| &mut it.function)).enumerate() {
        for_each_call(&mut function.body, &mut |callee, arguments, span| {
            for (argument, expected) in arguments.iter_mut().zip(&replaced[callee.index()]) {
                let Some(expected) = *expected else { continue };
                passed.push(PointerArgument { caller, pointer: *argument, expected, span });
                let number = argument.index() as u32;
                function.named_expressions.insert(*argument, format!("{MARK}{number}"));
                *argument = function.expressions.append(Expression::Literal(Literal::U32(number)), span);
            }
        });
    }
    passed
}

/// Gives, by function and parameter, the pointer types that were replaced.
fn add_stand_ins(module: &mut Module) -> Vec<Vec<Option<Handle<naga::Type>>>> {
    let Module { functions, types, global_variables, .. } = module;
    let mut replaced = Vec::new();
    for (_, function, &span) in functions.iter_mut_span() {
        let mut stand_ins = vec![None; function.arguments.len()];
        let mut pointer_types = vec![None; function.arguments.len()];
        for (index, parameter) in function.arguments.iter_mut().enumerate() {
            let TypeInner::Pointer { base, space } = types[parameter.ty].inner else { continue };
            let binding = match space {
                AddressSpace::WorkGroup => None,
                AddressSpace::Storage { .. } | AddressSpace::Uniform => {
                    Some(naga::ResourceBinding { group: u32::MAX, binding: global_variables.len() as u32 })
                }
                _ => continue,
            };
            let [parameter_name, function_name] =
                [&parameter.name, &function.name].map(|name| name.as_deref().unwrap_or_default());
            let name = Some(format!("{MARK}{parameter_name} in {function_name}"));
            parameter.name.clone_from(&name);
            let memory_decorations = Default::default();
            let variable = GlobalVariable { name, space, binding, ty: base, init: None, memory_decorations };
            stand_ins[index] = Some(global_variables.append(variable, span));
            let number = types.insert(naga::Type { name: None, inner: TypeInner::Scalar(naga::Scalar::U32) }, span);
            pointer_types[index] = Some(std::mem::replace(&mut parameter.ty, number));
        }
        for (handle, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(index) = *expression
                && let Some(variable) = stand_ins[index as usize]
            {
                *expression = Expression::GlobalVariable(variable);
                // The name keeps the stand-in even if the body ignores it.
                function.named_expressions.entry(handle).or_default();
            }
        }
        replaced.push(pointer_types);
    }
    replaced
}

fn for_each_call(
    block: &mut naga::Block,
    visit: &mut impl FnMut(Handle<Function>, &mut [Handle<Expression>], naga::Span),
) {
    for (statement, span) in block.span_iter_mut() {
        match statement {
            Statement::Block(inner) => for_each_call(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                for_each_call(first, visit);
                for_each_call(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| for_each_call(&mut case.body, visit)),
            Statement::Call { function, arguments, .. } => {
                visit(*function, arguments, span.copied().unwrap_or_default())
            }
            _ => {}
        }
    }
}

/// Checks the arguments that were hidden from naga against their parameters' types.
pub fn check_types(passed: &[PointerArgument], module: &Module, info: &ModuleInfo, file: &SourceFile) -> Result<()> {
    let helpers = module.functions.iter().map(|(handle, _)| &info[handle]);
    let callers: Vec<_> = helpers.chain((0..module.entry_points.len()).map(|at| info.get_entry_point(at))).collect();
    for &PointerArgument { caller, pointer, expected, span } in passed {
        let (given, expected) = (&callers[caller][pointer].ty, &TypeResolution::Handle(expected));
        if !module.compare_types(expected, given) {
            let [expected, given] = [expected, given].map(|ty| module.to_ctx().type_resolution_to_string(ty));
            let message = format!("the function takes `{expected}`, and this call passes `{given}`");
            return Err(Diagnostic::error(locate(span, file), message).into());
        }
    }
    Ok(())
}
