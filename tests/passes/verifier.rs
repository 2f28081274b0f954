//! The verifier rejects IR that breaks any of its guarantees, and a pipeline blames the pass that broke it.

use clscope::compiler::ir::*;
use clscope::compiler::passes::{Facts, clean_up_module};
use clscope::compiler::{Input, compile};
use clscope::device::Profile;
use expect_test::{Expect, expect};

const SOURCE: &str = "kernel void k(global int *out, int n) {
    local int tile[2];
    tile[0] = n * n;
    while (n < 9) n = twice(n);
    out[0] = n;
}";
const PRODUCT: usize = 0;
const LOCAL_STORE: usize = 1;
const LOOP: usize = 2;
const LAST_STORE: usize = 3;

fn valid() -> Module {
    let source = format!("int twice(int x) {{ return x + x; }} {SOURCE}");
    let mut module = compile(&Input::new(&source), &Profile::model("simulator").unwrap().target()).module.unwrap();
    clean_up_module(&mut module, Facts::default());
    module
}

fn kernel(module: &mut Module) -> &mut Function {
    &mut module.functions[module.kernels[0].function.index()]
}

fn at(module: &mut Module, position: usize) -> &mut Instruction {
    &mut kernel(module).body.instructions[position]
}

fn loop_body(module: &mut Module) -> &mut Block {
    &mut at(module, LOOP).blocks[0]
}

/// Breaks the valid module in each of the ways, and compares the errors.
fn rejects(damages: &[fn(&mut Module)], errors: Expect) {
    let error_after = |damage: &fn(&mut Module)| {
        let mut module = valid();
        damage(&mut module);
        format!("{}\n", verify(&module).expect_err("the module is invalid"))
    };
    errors.assert_eq(&damages.iter().map(error_after).collect::<String>());
}

#[test]
fn the_module_that_the_other_tests_break_is_valid() {
    verify(&valid()).unwrap();
    expect![[r#"
        local @tile.0: 8 bytes, align 4
        kernel fn k(%0: global*, %1: i32) {
          %2: i32 = mul %1, %1
          store.4 @tile.0, %2
          %3: i32 = loop L0 %1 as %4: i32 {
            %5: bool = slt %4, 9i32
            if L1 %5 {
              break L1
            } {
              break L0 %4
            }
            %6: i32 = call twice %4
            continue L0 %6
          }
          store.4 %0, %3
          return
        }
        fn twice(%0: i32) -> i32 {
          %1: i32 = add %0, %0
          return %1
        }
    "#]]
    .assert_eq(&valid().to_string());
}

#[test]
fn a_value_is_defined_once_and_used_where_it_is_visible() {
    rejects(
        &[
            |module| kernel(module).body.instructions.swap(PRODUCT, LOCAL_STORE),
            |module| at(module, LAST_STORE).operands[1] = loop_body(module).parameters[0],
            |module| at(module, LOOP).results[0] = at(module, PRODUCT).results[0],
            |module| at(module, PRODUCT).results[0] = kernel(module).constant(Type::I32, 1),
        ],
        expect![[r#"
            invalid IR in `k`: line 2, `store.4 @tile.0, %2`: operand 1 is not yet defined
            invalid IR in `k`: line 14, `store.4 %0, %4`: operand 1 is defined in a block that has ended
            invalid IR in `k`: line 4, `%2: i32 = loop L0 %1`: it defines a value that has another definition
            invalid IR in `k`: line 2, `1i32: i32 = mul %1, %1`: it defines a value that has another definition
        "#]],
    );
}

#[test]
fn an_instruction_has_the_operands_and_blocks_of_its_operation() {
    rejects(
        &[
            |module| at(module, PRODUCT).operands[1] = kernel(module).constant(Type::I64, 1),
            |module| at(module, PRODUCT).op = Op::Binary(BinaryOp::FMul),
            |module| at(module, LAST_STORE).operands.truncate(1),
            |module| at(module, PRODUCT).blocks = [Block::default(), Block::default()].into(),
            |module| at(module, LOOP).blocks = [Block::default(), Block::default()].into(),
            |module| at(module, LOOP).operands.clear(),
            |module| loop_body(module).instructions[1].op = Op::If(at(module, LOOP).op.label().unwrap()),
        ],
        expect![[r#"
            invalid IR in `k`: line 2, `%2: i32 = mul %1, 1i64`: it cannot take [i32, i64] and give [i32]
            invalid IR in `k`: line 2, `%2: i32 = fmul %1, %1`: it cannot take [i32, i32] and give [i32]
            invalid IR in `k`: line 14, `store.4 %0`: it cannot take [global*] and give []
            invalid IR in `k`: line 2, `%2: i32 = mul %1, %1`: it has blocks, and is no region
            invalid IR in `k`: line 4, `%3: i32 = loop L0 %1`: it has 2 blocks in place of 1
            invalid IR in `k`: line 4, `%3: i32 = loop L0`: its blocks must have the parameters []
            invalid IR in `k`: line 6, `if L0 %5`: another region has its label
        "#]],
    );
}

#[test]
fn an_exit_goes_to_an_enclosing_region_with_the_right_values() {
    rejects(
        &[
            |module| kernel(module).body.exit.jump = Jump::Break(at(module, LOOP).op.label().unwrap()),
            |module| loop_body(module).exit.jump = Jump::Goto(at(module, LOOP).op.label().unwrap()),
            |module| loop_body(module).exit.values.clear(),
            |module| loop_body(module).exit.jump = Jump::Return,
            |module| {
                let branch = &mut loop_body(module).instructions[1];
                branch.blocks[0].exit.jump = Jump::Continue(branch.op.label().unwrap());
            },
        ],
        expect![[r#"
            invalid IR in `k`: line 15, `break L0`: it has no enclosing region to go to
            invalid IR in `k`: line 12, `goto L0 %6`: it has no enclosing region to go to
            invalid IR in `k`: line 12, `continue L0`: it carries [] in place of [i32]
            invalid IR in `k`: line 12, `return %6`: it carries [i32] in place of []
            invalid IR in `k`: line 7, `continue L1`: it has no enclosing region to go to
        "#]],
    );
}

#[test]
fn what_is_referred_to_exists_and_has_the_right_types() {
    const PRIVATE: Type = Type::Pointer(AddressSpace::Private);
    rejects(
        &[
            |module| loop_body(module).instructions[2].op = Op::Call(FunctionId(9)),
            |module| loop_body(module).instructions[2].operands.clear(),
            |module| module.globals[0].space = AddressSpace::Private,
            |module| module.globals.clear(),
            |module| {
                module.globals.clear();
                module.kernels[0].local_variables.clear();
            },
            |module| module.globals[0].relocations.push(Relocation { offset: 0, target: GlobalId(9), addend: 0 }),
            |module| {
                at(module, LAST_STORE).operands[0] = kernel(module).intern(PRIVATE, Definition::Variable(VariableId(9)))
            },
            |module| drop(module.kernels[0].arguments.pop()),
        ],
        expect![[r#"
            invalid IR in `k`: line 11, `%6: i32 = call #9 %4`: it cannot take [i32] and give [i32]
            invalid IR in `k`: line 11, `%6: i32 = call twice`: it cannot take [] and give [i32]
            invalid IR in `k`: line 3, `store.4 @tile.0, %2`: operand 0 is not in its global's address space
            invalid IR in `k`: the kernel lists a local variable that does not exist
            invalid IR in `k`: line 3, `store.4 @.0, %2`: operand 0 is a global that does not exist
            invalid IR in `tile`: it points to a global that does not exist
            invalid IR in `k`: line 14, `store.4 &.9, %3`: operand 0 is a variable that does not exist
            invalid IR in `k`: the kernel's function does not match its arguments
        "#]],
    );
}

#[test]
#[should_panic(expected = "after `forgetful`: invalid IR in `k`: line 2, `store.4")]
fn a_pipeline_names_the_pass_and_the_instruction() {
    Pipeline::new("the test", valid()).run("forgetful", |module| kernel(module).body.instructions.remove(PRODUCT));
}

#[test]
#[should_panic(expected = "after `emptying`: invalid IR in `twice`")]
fn a_pipeline_verifies_passes_on_single_functions() {
    Pipeline::new("the test", valid()).for_each_function(|function| {
        function.run("emptying", |function| function.body.exit.values.clear());
    });
}

#[test]
#[should_panic(expected = "after `a front end`: invalid IR in `k`")]
fn a_pipeline_verifies_what_it_is_given() {
    let mut module = valid();
    module.globals.clear();
    Pipeline::new("a front end", module);
}
