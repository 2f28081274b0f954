//! Writes a lowered module as WGSL.
//!
//! The module's values are `Bool`, `I32` and `F32`, its only pointers are the addresses that [`super::memory`] leaves,
//! and its kernel has no parameters. Each function is analysed and then printed:
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | Which values get a `let`, and which loops become a `for` |
//! | `variables` | Which values become a `var` |
//! | `exits` | Which jumps need a statement |
//! | `signs` | Which integers are `i32`, and which `u32` |
//! | `function`, `control`, `moves` | Print statements |
//! | `expressions`, `floats`, `accesses` | Print expressions |
//! | `interface`, `declarations` | Track and declare what the functions use at module scope |
//! | `names`, `syntax`, `statement` | Identifiers, parentheses and layout |

mod accesses;
mod control;
mod declarations;
mod exits;
mod expressions;
mod floats;
mod function;
mod interface;
mod moves;
mod names;
mod plan;
mod signs;
mod statement;
mod syntax;
mod variables;

use super::memory::{Representation, Scalar};
use super::objects::Objects;
use super::{BINDINGS_VERSION, Bindings, Regrouping, Shader, helpers};
use crate::analysis::call_order;
use crate::builtins::Arithmetic;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;
use declarations::Declarer;
use exits::Exits;
use function::{FunctionWriter, Prototype};
use interface::{BUILT_INS, Interface, is_scalar_built_in};
use names::Namer;
use plan::Plan;
use signs::Signs;
use statement::{Body, Listing};
use syntax::{F32, Kind, U32};
use variables::Variables;

/// The default local size, for a kernel that neither requires one nor gives a hint.
const USUAL_LOCAL_SIZE: [u32; 3] = [64, 1, 1];

pub fn write(
    module: &Module,
    objects: &Objects,
    representations: &[Representation],
    local_size: Option<[u32; 3]>,
    arithmetic: Arithmetic,
) -> Result<Shader, Diagnostic> {
    let kernel = &module.kernels[0];
    let mut namer = Namer::new();
    let entry_point = namer.name(&kernel.name);
    let mut interface = Interface::new((module, objects), representations, namer, local_size.is_some(), arithmetic);
    let mut bindings = Bindings {
        version: BINDINGS_VERSION,
        workgroup_size: local_size.or(kernel.work_group_size_hint).unwrap_or(USUAL_LOCAL_SIZE),
        workgroup_bytes: 0,
        features: Vec::new(),
        overrides: Vec::new(),
        entries: Vec::new(),
    };

    let mut callees = call_order(module, [kernel.function]).functions;
    callees.retain(|&id| id != kernel.function);
    let mut prototypes = vec![Prototype::default(); module.functions.len()];
    callees.iter().for_each(|&id| prototypes[id.index()] = prototype(module.function(id), &mut interface.namer));
    let mut functions = Listing::default();
    for id in callees {
        let (prototype, parameters, body) = write_function(&mut interface, &prototypes, id)?;
        add_callee(&mut functions, &prototype, &parameters, &body, module.function(id).span)?;
        prototypes[id.index()] = prototype;
    }
    let (_, _, body) = write_function(&mut interface, &prototypes, kernel.function)?;
    let (head, body) = entry(&interface, &entry_point, bindings.workgroup_size, body);
    functions.function(&head, &body, kernel.span)?;

    let mut helpers: Vec<String> = helpers::closure(&interface.helpers).into_iter().map(str::to_owned).collect();
    for helper in helpers.iter_mut().filter(|helper| helper.contains(helpers::HIDDEN_ZERO)) {
        *helper = helper.replace(helpers::HIDDEN_ZERO, &interface.zero().text);
    }
    let mut out = Listing::default();
    Declarer { interface: &mut interface, bindings: &mut bindings, out: &mut out }.declare();
    for (row, built_in) in BUILT_INS.iter().zip(&interface.built_ins).filter(|(_, built_in)| built_in.is_copied) {
        out.add(&format!("var<private> {}: {};", built_in.copy, built_in_type(row.0)), Span::NONE);
    }
    for helper in helpers {
        out.separate();
        out.add(&helper, Span::NONE);
    }
    out.separate();
    out.append(functions);
    Ok(Shader {
        wgsl: out.text,
        entry_point,
        bindings,
        line_spans: out.line_spans,
        printf_calls: Vec::new(),
        warnings: Vec::new(),
        textures: objects.textures.clone(),
        regrouping: Regrouping::NONE,
    })
}

/// A function's prototype without the types of its parameters, which depend on how the function uses them.
fn prototype(function: &Function, namer: &mut Namer) -> Prototype {
    let kind = |&ty: &Type| match ty {
        Type::Bool => Kind::Bool,
        Type::F32 => F32,
        _ => U32,
    };
    let (name, results): (_, Vec<Kind>) = (namer.name(&function.name), function.results.iter().map(kind).collect());
    let fits_vector = results.len() <= 4 && results.iter().all(|&kind| kind == results[0]);
    let record = (!fits_vector).then(|| namer.name(&format!("{name}_result")));
    Prototype { name, parameters: Vec::new(), results, record }
}

/// Returns the function's full prototype, the declarations of its parameters, and its body.
fn write_function(
    interface: &mut Interface,
    prototypes: &[Prototype],
    id: FunctionId,
) -> Result<(Prototype, Vec<String>, Body), Diagnostic> {
    let function = interface.module.function(id);
    // An override, or an element of a `const` array, is a constant expression to Tint.
    let plan = Plan::new(function, |plan, instruction| match instruction.op {
        Op::WorkItem(query, _) => query == WorkItemQuery::LocalSize,
        Op::BufferSize => {
            plan.address(instruction.operands[0]).is_some_and(|it| interface.roots[&it.root].size_override.is_some())
        }
        Op::Load(_) => plan.address(instruction.operands[0]).is_some_and(|address| {
            interface.module.global(address.root).initializer.is_some()
                && (address.term.is_none() || interface.roots[&address.root].length == Some(1))
        }),
        _ => false,
    });
    let variables = Variables::new(&plan);
    let exits = Exits::new(&plan, &variables);
    let signs = Signs::new(&plan, |id| interface.roots.get(&id).map_or(Scalar::U32, |root| root.representation.scalar));
    let mut writer = FunctionWriter {
        function,
        prototypes,
        prototype: prototypes[id.index()].clone(),
        is_entry: id == interface.module.kernels[0].function,
        plan: &plan,
        variables: &variables,
        exits: &exits,
        signs: &signs,
        namer: interface.namer.clone(),
        names: vec![None; function.value_count()],
        breakables: Vec::new(),
        span: function.span,
        interface,
    };
    let parameters = writer.parameters();
    let body = writer.body()?;
    Ok((writer.prototype, parameters, body))
}

/// Prints a function other than the entry point, after the struct for its results if it needs one.
fn add_callee(
    out: &mut Listing,
    prototype: &Prototype,
    parameters: &[String],
    body: &Body,
    span: Span,
) -> Result<(), Diagnostic> {
    if let Some(record) = &prototype.record {
        let members: Vec<_> =
            prototype.results.iter().enumerate().map(|(lane, kind)| format!("s{lane}: {kind}")).collect();
        out.separate();
        out.add(&format!("struct {record} {{ {} }}", members.join(", ")), span);
    }
    let result = prototype.result_type().map(|ty| format!(" -> {ty}")).unwrap_or_default();
    out.function(&format!("fn {}({}){result}", prototype.name, parameters.join(", ")), body, span)
}

/// The head of the entry point, and its body after the copies of built-in values.
fn entry(interface: &Interface, name: &str, local_size: [u32; 3], rest: Body) -> (String, Body) {
    let size = interface.local_size.clone().unwrap_or(local_size.map(|size| size.to_string()));
    let (mut parameters, mut body) = (Vec::new(), Body::default());
    for (&(query, _, wgsl_name), built_in) in BUILT_INS.iter().zip(&interface.built_ins) {
        if built_in.is_used {
            parameters.push(format!("@builtin({wgsl_name}) {}: {}", built_in.parameter, built_in_type(query)));
        }
        if built_in.is_copied {
            body.line(format!("{} = {}", built_in.copy, built_in.parameter), Span::NONE);
        }
    }
    body.append(rest);
    let parameters = match parameters.len() {
        0 | 1 => parameters.concat(),
        _ => format!("\n  {},\n", parameters.join(",\n  ")),
    };
    (format!("@compute @workgroup_size({})\nfn {name}({parameters})", size.join(", ")), body)
}

fn built_in_type(query: WorkItemQuery) -> &'static str {
    if is_scalar_built_in(query) { "u32" } else { "vec3u" }
}
