//! Reference material for editors and pages: the kernel queries, and OpenCL C's built-in functions.

use serde::Serialize;

use crate::compiler::builtins::{names, prototypes};
use crate::device::query::{ARGUMENT_QUERIES, Call, Input, KERNEL_QUERIES, KernelQuery, Type};

/// One kernel query, explained, with code that asks it of a `kernel` and a `device`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct QueryDescription {
    /// The query's name in C, which is its key in `KernelReport.info` or in `ArgumentInfo`.
    pub name: &'static str,
    /// The value of that constant.
    pub code: u32,
    /// The C function that answers it, such as `clGetKernelWorkGroupInfo`.
    pub function: &'static str,
    /// The C type of the answer.
    pub r#type: String,
    pub explanation: &'static str,
    /// The call in C.
    pub c: String,
    /// The call in clscope's object model.
    pub javascript: String,
}

/// A built-in function of OpenCL C.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Builtin {
    pub name: String,
    /// Its overloads as the specification writes them, such as `gentype fmin(gentype, sgentype)`.
    pub signatures: Vec<String>,
}

pub fn builtins() -> Vec<Builtin> {
    names().into_iter().map(|name| Builtin { signatures: prototypes(&name), name }).collect()
}

pub fn queries() -> Vec<QueryDescription> {
    let of_arguments = ARGUMENT_QUERIES.iter().map(|query| {
        let (name, function) = (query.name, "clGetKernelArgInfo");
        QueryDescription {
            name,
            code: query.code,
            function,
            r#type: query.ty.c_name(),
            explanation: query.explanation,
            c: c_call(function, &format!("kernel, index, {name}"), query.ty),
            javascript: format!("kernel.getArgInfo(index, {});", constant(name)),
        }
    });
    KERNEL_QUERIES.iter().map(describe).chain(of_arguments).collect()
}

fn describe(query: &KernelQuery) -> QueryDescription {
    let (name, function) = (query.name, query.call.c_name());
    let device = if query.call == Call::Info { "" } else { "device, " };
    let (setup, c_input, input) = match query.input {
        Input::LocalSize => ("size_t local[] = {16, 16};\n", ", sizeof local, local", ", [16, 16]"),
        Input::SubGroupCount => ("size_t count = 4;\n", ", sizeof count, &count", ", 4"),
        Input::None if query.call == Call::SubGroup => ("", ", 0, NULL", ""),
        Input::None => ("", "", ""),
    };
    let method = function.replace("clGetKernel", "get");
    QueryDescription {
        name,
        code: query.code,
        function,
        r#type: query.ty.c_name(),
        explanation: query.explanation,
        c: setup.to_owned() + &c_call(function, &format!("kernel, {device}{name}{c_input}"), query.ty),
        javascript: format!("kernel.{method}({device}{}{input});", constant(name)),
    }
}

fn c_call(function: &str, arguments: &str, ty: Type) -> String {
    let (declaration, address) = match ty {
        Type::Text => ("char value[256]".to_owned(), "value"),
        Type::Sizes => ("size_t value[3]".to_owned(), "value"),
        _ => (format!("{} value", ty.c_name()), "&value"),
    };
    format!("{declaration};\n{function}({arguments}, sizeof value, {address}, NULL);")
}

fn constant(c_name: &str) -> String {
    c_name.replacen("CL_", "CL.", 1)
}
