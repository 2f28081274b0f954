//! Keeps the npm package's data types equal to the Rust types that are serialised to and from them.
//!
//! To add a type, derive `TS` for it. If no type below contains it, list it here too.

#[path = "support/typescript.rs"]
mod support;

use std::collections::BTreeSet;

use clscope::device::query::{ARGUMENT_QUERIES, Names, Type};
use clscope::{cl, device, emit, launch, report};
use expect_test::expect_file;
use serde::de::{self, Deserialize, Deserializer, Visitor};
use support::{Declarations, prettier};
use ts_rs::TypeVisitor;

const HEADER: &str = "// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript \
                      --test typescript\n\n";

/// Launches hold typed arrays and bigints, which only JavaScript has, so their types build on hand-written ones.
const ARGUMENT_IMPORTS: &str = r#"import type { BufferArgument, ImageArgument, LaunchArgument, NamedArgument, TypedArray } from "../launch-arguments.js";
import type { Expectation } from "../launch-expectation.js";"#;

/// A report gives an argument's answers as an object, whose keys come from a table and not from a struct.
fn argument_info() -> String {
    let union = |names: &Names, least: u64| {
        let listed = names.names.iter().filter(|name| name.value >= least);
        listed.map(|name| format!("{:?}", name.c_name)).collect::<Vec<_>>().join(" | ")
    };
    let fields = ARGUMENT_QUERIES.iter().map(|query| {
        let ty = match query.ty {
            Type::Enum(names) => union(names, 0),
            Type::Mask(names) => format!("({})[]", union(names, 1)),
            _ => "string".to_owned(),
        };
        format!("/** {} */\n{}: {ty};\n", query.explanation, query.name)
    });
    let about = "The answers of `clGetKernelArgInfo` for one argument. Constants are given by their names in C.";
    format!("/** {about} */\nexport type ArgumentInfo = {{\n{}}};\n\n", fields.collect::<String>())
}

fn data_types() -> Declarations {
    let mut types = Declarations::default();
    types.visit::<cl::ImageFormat>();
    types.visit::<cl::KernelOutput>();
    types.visit::<cl::Scalar>();
    types.visit::<device::AdapterFacts>();
    types.visit::<device::Profile>();
    types.visit::<device::clinfo::Form>();
    types.visit::<emit::Emitted>();
    types.visit::<launch::SamplerSpec>();
    types.visit::<clscope::predict::Prediction>();
    types.visit::<report::Builtin>();
    types.visit::<report::Comparison>();
    types.visit::<report::InspectOptions>();
    types.visit::<report::QueryDescription>();
    types.visit::<clscope::tune::Tuning>();
    // Flattening copies this type's fields into `BindingEntry`, so the visitor would not find the type itself.
    types.visit::<clscope::compiler::wgsl_out::Resource>();
    types.0.insert("ArgumentInfo".into(), argument_info());
    types
}

#[test]
fn data_types_are_current() {
    let declarations: String = data_types().0.into_values().collect();
    expect_file!["../pkg/src/bindings/data.ts"].assert_eq(&prettier(&format!("{HEADER}{declarations}")));
}

#[test]
fn launch_types_are_current() {
    let mut types = Declarations::default();
    types.visit::<launch::Document>();
    types.visit::<launch::Outcome>();
    let data = data_types().0;
    types.0.retain(|name, _| !data.contains_key(name));
    let declarations: String = types.0.into_values().collect();
    let words: BTreeSet<_> = declarations.split(|letter: char| !letter.is_alphanumeric()).collect();
    let used: Vec<_> = words.into_iter().filter(|word| data.contains_key(*word)).collect();
    let imports = format!("{ARGUMENT_IMPORTS}\nimport type {{ {} }} from \"./data.js\";\n\n", used.join(", "));
    expect_file!["../pkg/src/bindings/launch.ts"].assert_eq(&prettier(&format!("{HEADER}{imports}{declarations}")));
}

#[test]
fn function_types_are_current() {
    let mut types = Declarations::default();
    types.visit::<clscope::functions::FunctionFile>();
    let data = data_types().0;
    types.0.retain(|name, _| !data.contains_key(name));
    let declarations: String = types.0.into_values().collect();
    let code = declarations.lines().filter(|line| !line.trim_start().starts_with(['*', '/']));
    let words: BTreeSet<_> = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric())).collect();
    let used: Vec<_> = words.into_iter().filter(|word| data.contains_key(*word)).collect();
    let imports = format!("import type {{ {} }} from \"./data.js\";\n\n", used.join(", "));
    expect_file!["../pkg/src/bindings/functions.ts"].assert_eq(&prettier(&format!("{HEADER}{imports}{declarations}")));
}

/// Fails on any struct, with the names of its fields as the message. serde has no other way to list them.
struct FieldLister;

impl<'de> Deserializer<'de> for FieldLister {
    type Error = de::value::Error;

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom(format!("{fields:?}")))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        panic!("only a struct has fields")
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// An embed opens a launch before it has the full wasm module, which holds the launch's reader.
#[test]
fn launch_format_is_current() {
    let (version, fields) = (launch::VERSION, launch::Document::deserialize(FieldLister).unwrap_err());
    let text = format!(
        "{HEADER}export const LAUNCH_VERSION = {version};\n\n/** Every field that a launch may have. */\n\
         export const LAUNCH_FIELDS = {fields};\n\n/** The keys of which an `expect` needs at least one. */\n\
         export const EXPECT_FIELDS = {:?};",
        launch::EXPECT_FIELDS
    );
    expect_file!["../pkg/src/bindings/launch-format.ts"].assert_eq(&prettier(&text));
}

#[test]
fn terms_are_current() {
    use clscope::compiler::Language::{Cuda, Wgsl};
    let terms = serde_json::json!({ "cuda": Cuda.terms(), "wgsl": Wgsl.terms() });
    let text = format!(
        "{HEADER}/** By language, OpenCL's phrases, each with that language's. */\n\
         export const TERMS: Record<string, [string, string][] | undefined> = {terms};"
    );
    expect_file!["../pkg/src/bindings/terms.ts"].assert_eq(&prettier(&text));
}
