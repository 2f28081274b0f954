use clscope::compiler::builtins::{Element, Signature, emit_call, link, names, overloads, soften_doubles};
use clscope::compiler::ir::*;
use clscope::compiler::source::Span;
use clscope::compiler::{Input, Target, compile};

/// A device with every built-in.
fn target() -> Target {
    let extensions = "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_vote \
        cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative \
        cl_intel_subgroups cl_intel_subgroups_short cl_amd_media_ops cl_amd_media_ops2 cl_khr_integer_dot_product \
        cl_arm_integer_dot_product_int8 cl_arm_integer_dot_product_accumulate_int8 \
        cl_arm_integer_dot_product_accumulate_saturate_int8";
    Target {
        pointer_bytes: 4,
        opencl_version: 200,
        extensions: extensions.split(' ').map(str::to_owned).collect(),
        ..Target::PLAIN
    }
}

/// A function that passes its parameters to the built-in and returns its results.
fn caller(signature: &Signature) -> Function {
    let parameters: Vec<Type> = signature.parameters.iter().flat_map(|ty| ty.ir_types()).collect();
    let results: Vec<Type> = signature.result.ir_types().collect();
    let mut function = Function::new(format!("{signature:?}"), &parameters, &results, Span::NONE);
    let operands = function.body.parameters.clone();
    let mut builder = Builder::new(&mut function, Type::I32);
    let values = emit_call(&mut builder, signature, &operands);
    builder.exit(Jump::Return, &values);
    builder.finish();
    function
}

fn every_builtin(relaxed_math: bool) -> Module {
    let mut module = Module { relaxed_math, ..Module::new(4) };
    for name in names() {
        let signatures = overloads(&name, &target(), 200);
        assert!(!signatures.is_empty(), "{name} has no overload");
        // Wider vectors take the paths that these do.
        let is_narrow = |signature: &&Signature| signature.parameters.iter().all(|ty| ty.lanes <= 4);
        for signature in signatures.iter().filter(is_narrow) {
            module.add_function(caller(signature));
        }
    }
    module
}

fn first_function_with(module: &Module, test: impl Fn(&Function, &Instruction) -> bool) -> Option<&str> {
    let has_one = |function: &&Function| function.body.any(&|instruction| test(function, instruction));
    module.functions.iter().find(has_one).map(|function| function.name.as_str())
}

fn computes_with_doubles(function: &Function, instruction: &Instruction) -> bool {
    let is_arithmetic =
        instruction.op.is_pure() && !matches!(instruction.op, Op::Select | Op::Convert(Conversion::Bitcast));
    is_arithmetic && instruction.operands.iter().chain(&instruction.results).any(|&x| function.ty(x) == Type::F64)
}

#[test]
fn every_overload_links_to_valid_code_without_doubles() {
    for relaxed_math in [false, true] {
        let mut module = every_builtin(relaxed_math);
        link(&mut module).unwrap();
        assert_eq!(first_function_with(&module, |_, instruction| matches!(instruction.op, Op::Builtin(_))), None);
        assert!(first_function_with(&module, computes_with_doubles).is_some());
        soften_doubles(&mut module).unwrap();
        assert_eq!(first_function_with(&module, computes_with_doubles), None);
        verify(&module).unwrap();
    }
}

fn linked_functions(expression: &str, options: &str) -> Vec<String> {
    let source = format!("kernel void k(global float *p) {{ *p = {expression}; }}");
    let mut module = compile(&Input { options, ..Input::new(&source) }, &target()).module.unwrap();
    link(&mut module).unwrap();
    module.functions.into_iter().skip(1).map(|function| function.name).collect()
}

#[test]
fn only_what_a_kernel_calls_is_linked() {
    assert_eq!(linked_functions("sqrt(*p) + pow(*p, 2) + native_exp(*p)", ""), [""; 0]);
    let functions = linked_functions("exp(*p)", "");
    assert_eq!(functions[0], "float_exp");
    assert!(functions.iter().all(|name| !name.contains("log") && !name.contains("double")), "{functions:?}");
    assert_eq!(linked_functions("exp(*p)", "-cl-fast-relaxed-math"), ["relaxed_exp"]);
}

#[test]
fn division_and_square_root_are_correctly_rounded_on_request() {
    let option = "-cl-fp32-correctly-rounded-divide-sqrt";
    assert_eq!(linked_functions("sqrt(*p) / p[1]", option)[..2], ["float_rounded_sqrt", "float_rounded_divide"]);
    assert_eq!(linked_functions("native_sqrt(*p) * (float)(p[1] / (double)*p)", option), [""; 0]);
    assert_eq!(linked_functions("sqrt(*p) / p[1]", ""), [""; 0]);
}

#[test]
fn overloads_follow_the_device_and_the_version() {
    let plain = Target { extensions: Vec::new(), ..target() };
    let elements = |target: &Target| {
        let scalars = overloads("sin", target, 120).into_iter().filter(|signature| signature.result.lanes == 1);
        scalars.map(|signature| signature.result.element).collect::<Vec<_>>()
    };
    assert_eq!(elements(&plain), [Element::Float]);
    assert_eq!(elements(&target()), [Element::Half, Element::Float, Element::Double]);
    assert!(overloads("ctz", &plain, 120).is_empty());
    assert_eq!(overloads("ctz", &plain, 200).len(), 8 * 6);
}
