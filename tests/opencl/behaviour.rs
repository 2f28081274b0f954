//! What programs mean. Each file in `behaviour/` is a kernel that checks itself, and that passes on PoCL too.

use std::sync::Arc;

use clscope::cl::{Runtime, system_clock};
use clscope::compiler::ir::Op;
use clscope::device::Profile;
use clscope::launch::{Launch, Outcome, Run, RunOptions};
use serde_json::json;

use crate::support::{files_in, module_for};

fn launch(source: &str) -> Outcome {
    let args = json!([{ "buffer": "int", "length": 8, "fill": "zero" }, { "scalar": "int", "value": 1 }]);
    let launch = json!({ "version": 1, "source": source, "kernel": "test", "global": [1], "args": args });
    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(Profile::model("simulator").unwrap()).unwrap();
    let prelude = |_: &str| Some(include_bytes!("behaviour/prelude.h").to_vec());
    let options = RunOptions { files: Some(Arc::new(prelude)), ..Default::default() };
    let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
    Run::to_end(&mut runtime, &launch, device, options).unwrap_or_else(|error| panic!("{error:#?}"))
}

/// The number of checks that ran, and the line of the first that failed.
fn run(source: &str) -> (u32, u32) {
    let outcome = launch(source);
    let (words, _) = outcome.args[0].as_ref().unwrap().bytes.as_chunks();
    (u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1]))
}

#[test]
fn every_check_holds() {
    for (name, source) in files_in("behaviour").iter().filter(|(name, _)| name.ends_with(".cl")) {
        let (count, failed_line) = run(source);
        assert_eq!(failed_line, 0, "a check fails in {name}");
        assert!(count >= source.matches("CHECK(").count() as u32, "only {count} checks ran in {name}");
    }
}

#[test]
fn printf_takes_strings_from_variables_and_conditions() {
    let source = r#"constant char *constant format = "%s %s %d";
        kernel void test(global int *out, int one) {
            constant char *d = "d";
            printf(format, one ? "a" : "b", one > 1 ? "c" : one ? d : "e", ({ int i = out[0]++; i + 1; }));
        }"#;
    assert_eq!(launch(source).printf, "a d 1");
}

#[test]
fn printf_does_not_guess_a_string_that_changes() {
    let source = r#"kernel void k(void) { constant char *s = "a"; for (;;) { printf("%s", s); s = "b"; } }"#;
    let body = &module_for("simulator", source).functions[0].body;
    assert!(body.any(&|it| matches!(it.op, Op::Opaque(_))) && !body.any(&|it| matches!(it.op, Op::Printf(_))));
}

#[test]
fn a_check_can_fail() {
    assert_eq!(run("#include \"prelude.h\"\nTEST { CHECK(one);\nCHECK(!one); }"), (2, 3));
}
