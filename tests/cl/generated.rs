//! The TypeScript files that follow from the core's tables. `UPDATE_EXPECT=1` rewrites them.

use std::collections::BTreeSet;
use std::fmt::Write;

use clscope::device::query::DEVICE_QUERIES;
use expect_test::expect_file;

use crate::support::*;

const HEADER: &str = "// Generated from the tables in src/cl/. To refresh: UPDATE_EXPECT=1 cargo test --test cl\n";

#[test]
fn constants_are_current() {
    let mut text = format!("{HEADER}\n/** OpenCL's constants, without their `CL_` prefix. */\nexport const CL = {{\n");
    let mut names = BTreeSet::new();
    for (name, value) in all() {
        assert!(names.insert(name), "{name} has two values");
        let value = if value >= 0x900 { format!("{value:#x}") } else { value.to_string() };
        writeln!(text, "  {}: {value},", &name["CL_".len()..]).unwrap();
    }
    expect_file!["../../pkg/src/bindings/constants.ts"].assert_eq(&(text + "} as const;\n"));
}

/// An embed's first report needs these, and none of the other constants.
#[test]
fn error_codes_are_current() {
    let mut text = format!("{HEADER}\n/** The part of `CL` that errors have. */\nexport const CODES = {{\n");
    for (name, code) in Code::ALL {
        writeln!(text, "  {}: {},", &name["CL_".len()..], code.value()).unwrap();
    }
    expect_file!["../../pkg/src/bindings/error-codes.ts"].assert_eq(&(text + "} as const;\n"));
}

#[test]
fn types_of_answers_are_current() {
    let mut host = Host::new();
    let subjects = host.subjects();
    let mut answers: Vec<_> = DEVICE_QUERIES.iter().map(|row| (row.name, Value::Plain(row.ty.of(0)))).collect();
    for query in info::queries().into_iter().filter(|query| query.call != "clGetDeviceInfo") {
        answers.extend(host.cl.info(subject_of(&subjects, query.call), query.code).map(|value| (query.name, value)));
    }
    let alias_of = |value: &Value| match value {
        Value::Plain(Answer::Text(_)) => "TextQuery",
        Value::Plain(Answer::Bool(_)) => "BooleanQuery",
        Value::Plain(Answer::Sizes(_)) | Value::Ulongs(_) => "NumbersQuery",
        Value::Plain(Answer::NameVersions(_)) => "NameVersionsQuery",
        _ => "",
    };
    let mut text = HEADER.to_owned();
    for alias in ["TextQuery", "BooleanQuery", "NumbersQuery", "NameVersionsQuery"] {
        write!(text, "\n// prettier-ignore\nexport type {alias} =").unwrap();
        for (name, _) in answers.iter().filter(|(_, value)| alias_of(value) == alias) {
            write!(text, "\n  | \"{}\"", &name["CL_".len()..]).unwrap();
        }
        text.push_str(";\n");
    }
    expect_file!["../../pkg/src/bindings/query-types.ts"].assert_eq(&text);
}
